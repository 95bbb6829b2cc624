//! Why the registers peak, and the IR's marks of divergence.

use shaderlens::{Emit, IrRequest, Request, Source, Target};

use crate::harness::{line_of, on_each_target};

/// So many vectors are live through a loop that calls `stir`, and `early` is dead by then.
fn hoarder(vectors: usize) -> String {
    let each = |line: &dyn Fn(usize) -> String| (0..vectors).map(line).collect::<String>();
    format!(
        "#version 450
        layout(local_size_x = 32) in;
        layout(binding = 0) buffer Data {{ int count; vec4 data[]; }};
        vec4 stir(vec4 a, vec4 b) {{
            return sin(a) * b.yzwx;
        }}
        void main() {{
            uint id = gl_LocalInvocationIndex;
            vec4 early = data[id];
            vec4 v = cos(early);
            {}
            for (int i = 0; i < count; i++) {{
                {}
            }}
            data[id] = v {};
        }}",
        each(&|n| format!("vec4 v{n} = exp2(v + {n}.5);\n")),
        each(&|n| format!("v{n} += stir(v{n}, v);\n")),
        each(&|n| format!("+ v{n}")),
    )
}

#[test]
fn the_live_variables_have_their_names_on_every_target() {
    let text = hoarder(5);
    for mut request in on_each_target("a.comp", &text) {
        let peak = shaderlens::explain_registers(&request, None).stages.remove(0);
        let held =
            |name| peak.values.iter().filter(|value| value.name == name).map(|value| value.registers).sum::<f32>();
        request.emit = Some(vec![Emit::Asm]);
        let stage = shaderlens::compile(&request).stages.remove(0);
        let per_float = if request.target == Target::Dg2 { stage.wave.unwrap() as f32 / 8.0 } else { 1.0 };
        for name in ["v", "v0", "v1", "v2", "v3", "v4"] {
            assert!(held(name) >= 4.0 * per_float, "{name}: {peak:#?}");
        }
        assert_eq!(held("early"), 0.0);
        assert_eq!(Some(&peak.live), stage.pressure[0].live.iter().max(), "{}", request.target);
        let in_main = peak.calls.last().or(peak.location.as_ref()).unwrap().line;
        assert!((line_of(&text, "for (")..line_of(&text, "data[id] = v")).contains(&in_main), "{peak:#?}");
    }
}

#[test]
fn the_registers_that_must_go_are_those_beyond_the_next_step_of_occupancy() {
    for request in on_each_target("a.comp", &hoarder(24).replace("= 32", "= 128")) {
        let peak = shaderlens::explain_registers(&request, None).stages.remove(0);
        let left = peak.registers - u64::from(peak.to_free.unwrap());
        match request.target {
            // A wave is given its registers in steps.
            Target::Gfx1100 | Target::Gfx1201 => {
                assert!(left.is_multiple_of(24) && peak.registers - left <= 24, "{peak:#?}")
            }
            Target::Gfx1030 => assert!(left.is_multiple_of(16) && peak.registers - left <= 16, "{peak:#?}"),
            // SIMD16 takes twice the registers, of 128.
            Target::Dg2 => assert!((56..=76).contains(&left) && peak.advice.contains("SIMD16"), "{peak:#?}"),
            _ => assert!(left.is_multiple_of(8) && peak.advice.contains("warps per SM"), "{peak:#?}"),
        }
    }
    for request in on_each_target("a.frag", "#version 450\nin vec4 v; out vec4 c; void main() { c = v; }") {
        assert_eq!(shaderlens::explain_registers(&request, None).stages[0].to_free, None);
    }
}

#[test]
fn a_whole_workgroup_has_room_for_its_registers() {
    // 1,024 invocations put 8 waves of 32 lanes, or 4 of 64, on each of four SIMDs.
    for request in on_each_target("a.comp", &hoarder(52).replace("= 32", "= 1024")) {
        let most = match request.target {
            Target::Gfx1100 | Target::Gfx1201 => 1536 / 8,
            Target::Gfx1030 => 1024 / 8,
            Target::Sm86 => 512 / 8,
            _ => continue,
        };
        let peak = shaderlens::explain_registers(&request, None).stages.remove(0);
        assert!(peak.registers <= most && peak.spills > 0, "{peak:#?}");
        if request.target == Target::Sm86 {
            assert_eq!(
                peak.advice,
                "Fewer would only save spills: at 32 warps, the size of a workgroup limits the warps."
            );
        }
    }
}

#[test]
fn the_ir_marks_what_is_divergent_and_still_parses() {
    let text = "#version 450
        #extension GL_KHR_shader_subgroup_ballot : require
        layout(local_size_x = 64) in;
        layout(binding = 0) buffer Data { uint count; float data[]; };
        void main() {
            float shared_value = sin(data[gl_WorkGroupID.x]);
            float own = cos(data[gl_LocalInvocationIndex]);
            float steps = 0.0;
            while (steps < own) steps += 1.0;
            for (uint i = 0; i < count; i++) data[i] = shared_value;
            if (own > 0.5) data[0] = exp2(steps);
            if (count > 9) data[1] = log2(subgroupBroadcastFirst(own));
        }";
    let stage = shaderlens::compile(&Request::new([Source::new("a.comp", text)])).stages.remove(0);
    let ir = stage.ir.unwrap();
    let marks = |op: &str| -> Vec<_> {
        let lines = ir.lines().filter(|line| line.split_whitespace().any(|word| word == op));
        lines.map(|line| line.split_once(" // ").map_or("", |(_, mark)| mark)).collect()
    };
    assert_eq!([marks("fsin"), marks("flog2")], [[""], [""]], "{ir}");
    // The counter is the same in all lanes inside the loop, and not after it.
    assert_eq!([marks("fcos"), marks("fexp2")], [["divergent"], ["divergent"]], "{ir}");
    assert_eq!(marks("loop"), ["divergent loop", ""], "{ir}");
    assert_eq!(marks("if"), ["divergent branch", "", "divergent branch", ""], "{ir}");

    let mut untouched = IrRequest::default();
    untouched.passes = Some(Vec::new());
    let bare: String = ir.lines().map(|line| format!("{}\n", line.split(" // ").next().unwrap())).collect();
    assert_eq!(shaderlens::optimize(&ir, &untouched).ir, Some(bare));
}
