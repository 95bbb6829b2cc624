// slangc glow.slang -target spirv -g2 -O0 -o glow.spv
// The module embeds this text, so make it again after any edit.

struct Varyings {
    float4 position : SV_Position;
    float2 place : TEXCOORD0;
};

[shader("vertex")]
Varyings spread(float2 place : POSITION) {
    Varyings result;
    result.position = float4(place * 2.0 - 1.0, 0.0, 1.0);
    result.place = place;
    return result;
}

[shader("fragment")]
float4 glow(Varyings input) : SV_Target {
    float radius = sqrt(dot(input.place, input.place));
    float ripple = sin(radius * 40.0);
    return float4(ripple, radius, 1.0, 1.0);
}
