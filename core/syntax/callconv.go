package syntax

// callConvs names the calling conventions. Others are spelled by number, as in cc42.
var callConvs = &enum{names: `
	ccc fastcc=0x8 coldcc ghccc anyregcc=0xd preserve_mostcc preserve_allcc swiftcc cxx_fast_tlscc tailcc
	cfguard_checkcc swifttailcc preserve_nonecc x86_stdcallcc=0x40 x86_fastcallcc arm_apcscc arm_aapcscc
	arm_aapcs_vfpcc msp430_intrcc x86_thiscallcc ptx_kernel ptx_device spir_func=0x4b spir_kernel intel_ocl_bicc
	x86_64_sysvcc win64cc x86_vectorcallcc hhvmcc hhvm_ccc x86_intrcc avr_intrcc avr_signalcc amdgpu_vs=0x57
	amdgpu_gs amdgpu_ps amdgpu_cs amdgpu_kernel x86_regcallcc amdgpu_hs amdgpu_ls=0x5f amdgpu_es aarch64_vector_pcs
	aarch64_sve_vector_pcs amdgpu_gfx=0x64 aarch64_sme_preservemost_from_x0=0x66 aarch64_sme_preservemost_from_x2
	amdgpu_cs_chain amdgpu_cs_chain_preserve m68k_rtdcc graalcc riscv_vector_cc=0x6e
	aarch64_sme_preservemost_from_x1 riscv_vls_cc(32) riscv_vls_cc(64) riscv_vls_cc(128) riscv_vls_cc(256)
	riscv_vls_cc(512) riscv_vls_cc(1024) riscv_vls_cc(2048) riscv_vls_cc(4096) riscv_vls_cc(8192)
	riscv_vls_cc(16384) riscv_vls_cc(32768) riscv_vls_cc(65536) amdgpu_gfx_whole_wave cheriot_compartmentcallcc
	cheriot_compartmentcalleecc cheriot_librarycallcc`}
