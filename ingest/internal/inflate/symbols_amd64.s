//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "bits_amd64.h"

#define ENTRY AX   // of the next literal, length or end of block
#define TAKEN R13  // the entry last consumed
#define LENGTH R12 // the bits with which TAKEN began, then a match's length
#define DIST R11   // a distance's entry, then the distance
#define FROM R14   // where a match is copied from
#define DST DI
#define LITLENS R8
#define LITLEN_MASK R9
#define DISTS R15
#define DIST_MASK R10

// TAKE consumes ENTRY and looks the next bits up in both tables. Whether it was
// a literal is hard to predict, and so the right entry is ready after a miss.
#define TAKE \
	NEXT_BITS(LENGTH);                    \
	MOVL ENTRY, TAKEN;                    \
	CONSUME(ENTRY);                       \
	LOOK_UP(LITLENS, LITLEN_MASK, ENTRY); \
	LOOK_UP(DISTS, DIST_MASK, DIST)

// LITERAL writes TAKEN out, or leaves for notLiteral.
#define LITERAL \
	TESTL $const_isLiteral, TAKEN; \
	JZ    notLiteral;              \
	SHRL  $16, TAKEN;              \
	MOVB  TAKEN, (DST);            \
	INCQ  DST

// NEXT_TURN starts another turn if the margins hold.
#define NEXT_TURN \
	CMPQ SRC, srcStop-16(SP); \
	JHI  ranOut;              \
	CMPQ DST, dstStop-8(SP);  \
	JLO  turn;                \
	JMP  ranOut

#define COPY32(offset) \
	VMOVDQU offset(FROM), Y0; \
	VMOVDQU Y0, offset(DST)

// A turn takes four literals, or up to three and a match. It refills at most three
// times, which reads 22 bytes (fastMargin), and writes at most 3+258+32 (overwriteSize).
//
// func fastLoopAsm(c *codes, src []byte, at uint, window *[windowSize]byte, out, stop int) (newAt uint, newOut int, result outcome)
TEXT ·fastLoopAsm(SB), NOSPLIT, $16-88
	MOVQ c+0(FP), AX
	USE_TABLE(codes_litLen, AX, LITLENS, LITLEN_MASK)
	USE_TABLE(codes_dist, AX, DISTS, DIST_MASK)
	MOVQ window+40(FP), DST
	MOVQ stop+56(FP), DX
	ADDQ DST, DX
	MOVQ DX, dstStop-8(SP)
	ADDQ out+48(FP), DST
	MOVQ src_base+8(FP), SRC
	MOVQ src_len+16(FP), DX
	LEAQ -const_fastMargin(SRC)(DX*1), DX
	MOVQ DX, srcStop-16(SP)
	MOVQ at+32(FP), AX
	OPEN(AX)
	LOOK_UP(LITLENS, LITLEN_MASK, ENTRY)
	PCALIGN $64

turn:
	// Three literals and a length consume 3*11+16 bits, and look at 11 more.
	REFILL
	TAKE
	LITERAL
	TAKE
	LITERAL
	TAKE
	LITERAL
	TAKE
	LITERAL
	NEXT_TURN
	PCALIGN $32

notLiteral:
	TESTL $const_isSpecial, TAKEN
	JNZ   special
	REFILL
	TESTL $const_isSpecial, DIST
	JNZ   specialDist

match:
	NEXT_BITS(FROM)
	CONSUME(DIST)
	LOOK_UP(LITLENS, LITLEN_MASK, ENTRY)
	VALUE(TAKEN, LENGTH)
	VALUE(DIST, FROM)
	MOVL FROM, DIST
	MOVQ DST, FROM
	SUBQ DIST, FROM
	CMPQ FROM, window+40(FP)
	JLT  bad
	CMPL DIST, LENGTH
	JLO  overlap

	// Copying too much costs less than a branch on the length.
	VMOVDQU (FROM), Y0
	VMOVDQU 32(FROM), Y1
	VMOVDQU Y0, (DST)
	VMOVDQU Y1, 32(DST)
	CMPL    LENGTH, $64
	JHI     long
	ADDQ    LENGTH, DST
	NEXT_TURN

long:
	COPY32(64)
	COPY32(96)
	COPY32(128)
	COPY32(160)
	COPY32(192)
	COPY32(224)
	COPY32(256)
	ADDQ LENGTH, DST
	NEXT_TURN

overlap:
	// The match repeats its own output. From here on LENGTH is where it ends.
	ADDQ DST, LENGTH

widen:
	// Double the pattern until it is as wide as one copy.
	CMPL DIST, $32
	JHS  repeat
	COPY32(0)
	ADDQ DIST, DST
	ADDL DIST, DIST
	CMPQ DST, LENGTH
	JLO  widen
	JMP  repeated

repeat:
	COPY32(0)
	ADDQ $32, FROM
	ADDQ $32, DST
	CMPQ DST, LENGTH
	JLO  repeat

repeated:
	MOVQ LENGTH, DST
	NEXT_TURN

special:
	CMPL TAKEN, $const_invalidSymbol
	JLO  blockEnded
	CMPL TAKEN, $const_firstLink
	JLO  bad

	// Give the link's bits back: a subtable's entry covers the whole codeword.
	RORXQ $(64-LAG), LENGTH, BITS
	ADDL  TAKEN, COUNT
	REFILL
	NEXT_BITS(DX)
	VALUE(TAKEN, DX)
	MOVL  (LITLENS)(DX*4), ENTRY
	TAKE
	LITERAL
	NEXT_TURN

specialDist:
	// Only codes without subtables have invalid symbols.
	CMPL DIST, $const_firstLink
	JLO  badDist
	NEXT_BITS(DX)
	VALUE(DIST, DX)
	MOVL (DISTS)(DX*4), DIST
	JMP  match

badDist:
	CONSUME(DIST)

bad:
	MOVQ $const_badSymbol, result+80(FP)
	JMP  done

blockEnded:
	MOVQ $const_blockEnded, result+80(FP)
	JMP  done

ranOut:
	MOVQ $const_ranOut, result+80(FP)

done:
	CLOSE(src_base+8(FP))
	MOVQ SRC, newAt+64(FP)
	SUBQ window+40(FP), DST
	MOVQ DST, newOut+72(FP)
	VZEROUPPER
	RET
