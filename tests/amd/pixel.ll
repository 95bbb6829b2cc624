; A pixel shader for checking the emulator's graphics rules against LLVM: it samples at an interpolated position
; in whole-quad mode, discards where the texel's red is 1, and exports the texel, with sqrt(green) + alpha as blue.

define amdgpu_ps void @pixel(<8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 inreg %mask, float %i, float %j) {
  %s.parameter = call float @llvm.amdgcn.lds.param.load(i32 0, i32 0, i32 %mask)
  %t.parameter = call float @llvm.amdgcn.lds.param.load(i32 1, i32 0, i32 %mask)
  %s.partial = call float @llvm.amdgcn.interp.inreg.p10(float %s.parameter, float %i, float %s.parameter)
  %t.partial = call float @llvm.amdgcn.interp.inreg.p10(float %t.parameter, float %i, float %t.parameter)
  %s = call float @llvm.amdgcn.interp.inreg.p2(float %s.parameter, float %j, float %s.partial)
  %t = call float @llvm.amdgcn.interp.inreg.p2(float %t.parameter, float %j, float %t.partial)
  %texel = call <4 x float> @llvm.amdgcn.image.sample.2d(
      i32 15, float %s, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %red = extractelement <4 x float> %texel, i32 0
  %green = extractelement <4 x float> %texel, i32 1
  %alpha = extractelement <4 x float> %texel, i32 3
  %survives = fcmp une float %red, 1.0
  call void @llvm.amdgcn.kill(i1 %survives)
  %root = call float @llvm.amdgcn.sqrt(float %green)
  %blue = fadd float %root, %alpha
  call void @llvm.amdgcn.exp.f32(i32 0, i32 15, float %red, float %green, float %blue, float %alpha, i1 true, i1 true)
  ret void
}
