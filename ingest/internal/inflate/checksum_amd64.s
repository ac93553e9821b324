//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// The method is that of Gopal et al., "Fast CRC Computation for Generic
// Polynomials Using PCLMULQDQ Instruction" (Intel, 2009). These are x^(1024+32)
// and x^(1024-32) modulo the CRC's polynomial, reflected and shifted left by one.
DATA  factors<>+0(SB)/8, $0x1e88ef372
DATA  factors<>+8(SB)/8, $0x14a7fe880
GLOBL factors<>(SB), RODATA|NOPTR, $16

// FOLD carries lane 1024 bits forward and adds the data that lies there.
#define FOLD(offset, lane) \
	VPCLMULQDQ $0x00, Y4, lane, Y5;   \
	VPCLMULQDQ $0x11, Y4, lane, lane; \
	VPXOR      offset(SI), Y5, Y5;    \
	VPXOR      Y5, lane, lane

// func fold(folded *[foldSize]byte, register uint32, data []byte)
TEXT ·fold(SB), NOSPLIT, $0-40
	MOVQ           data_base+16(FP), SI
	MOVQ           data_len+24(FP), CX
	MOVL           register+8(FP), AX
	VBROADCASTI128 factors<>(SB), Y4
	VMOVD          AX, X0
	VPXOR          (SI), Y0, Y0
	VMOVDQU        32(SI), Y1
	VMOVDQU        64(SI), Y2
	VMOVDQU        96(SI), Y3
	SUBQ           $const_foldSize, CX

next:
	ADDQ $const_foldSize, SI
	FOLD(0, Y0)
	FOLD(32, Y1)
	FOLD(64, Y2)
	FOLD(96, Y3)
	SUBQ $const_foldSize, CX
	JNZ  next

	MOVQ    folded+0(FP), DI
	VMOVDQU Y0, (DI)
	VMOVDQU Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VMOVDQU Y3, 96(DI)
	VZEROUPPER
	RET

// x/sys/cpu reports this feature only together with AVX-512.
//
// func hasVPCLMULQDQ() bool
TEXT ·hasVPCLMULQDQ(SB), NOSPLIT, $0-1
	MOVL  $7, AX
	XORL  CX, CX
	CPUID
	BTL   $10, CX
	SETCS ret+0(FP)
	RET
