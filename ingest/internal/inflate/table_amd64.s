//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define ENTRIES DI
#define CODE SI
#define WORDS R8
#define LENGTH R9
#define LIST R10      // the symbols of that length
#define USED R11      // code space, as an index of WORDS
#define SHARE R12     // of the code space, for a codeword of that length
#define CODE_BITS R13 // what that length adds to an entry
#define HALF R14      // size in bytes of the table before it is doubled

// func fillMainAsm(t *table, code *byLength, mainBits uint, words *[1 << litLenTableBits]uint16) (used uint)
TEXT ·fillMainAsm(SB), NOSPLIT, $0-40
	MOVQ t+0(FP), ENTRIES
	ADDQ $table_entries, ENTRIES
	MOVQ code+8(FP), CODE
	MOVQ words+24(FP), WORDS
	LEAQ byLength_symbols(CODE), LIST
	XORL LENGTH, LENGTH
	XORL USED, USED
	XORL CODE_BITS, CODE_BITS
	MOVL $(1<<const_litLenTableBits), SHARE
	MOVL $4, HALF

nextLength:
	INCL  LENGTH
	ADDQ  $(4*const_alphabetSize), LIST
	ADDL  $const_perCodeBit, CODE_BITS
	SHRL  $1, SHARE
	LEAQ  (ENTRIES)(HALF*1), DX
	XORL  AX, AX

double:
	// While the table is small this copies too much, into space not yet in use.
	VMOVDQU (ENTRIES)(AX*1), Y0
	VMOVDQU 32(ENTRIES)(AX*1), Y1
	VMOVDQU Y0, (DX)(AX*1)
	VMOVDQU Y1, 32(DX)(AX*1)
	ADDL    $64, AX
	CMPL    AX, HALF
	JLO     double
	ADDL    HALF, HALF

	MOVL  byLength_count(CODE)(LENGTH*4), CX
	XORL  AX, AX
	TESTL CX, CX
	JZ    entered

enter:
	MOVWLZX (WORDS)(USED*2), DX
	MOVL    (LIST)(AX*4), BX
	ADDL    CODE_BITS, BX
	MOVL    BX, (ENTRIES)(DX*4)
	ADDL    SHARE, USED
	INCL    AX
	CMPL    AX, CX
	JLO     enter

entered:
	CMPQ LENGTH, mainBits+16(FP)
	JLO  nextLength
	SHLL $const_unusedSpaceBits, USED
	MOVQ USED, used+32(FP)
	VZEROUPPER
	RET
