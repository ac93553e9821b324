// The bit buffer that the assembly loops share. All its macros destroy DX.
//
// BITS lags: its lowest two bits are already consumed. So masking it gives the
// byte offset of a table entry, and a load that need not scale its index is a
// cycle sooner on the chain from one symbol to the next.

#define BITS BX  // the next bits of the input, the first lowest
#define COUNT CX // in its low byte, how many of BITS come from before SRC
#define SRC SI
#define LAG 2

// REFILL leaves 62 bits to look at, of which 54 may be consumed. It reads eight
// bytes at SRC and moves SRC by seven at most.
#define REFILL \
	SHLXQ COUNT, (SRC), DX; \
	ORQ   DX, BITS;         \
	MOVL  COUNT, DX;        \
	NOTL  DX;               \
	ANDL  $56, DX;          \
	SHRL  $3, DX;           \
	ADDQ  DX, SRC;          \
	ORL   $56, COUNT

// CONSUME drops as many bits as the low byte of e says.
#define CONSUME(e) \
	SHRXQ e, BITS, BITS; \
	SUBL  e, COUNT

// OPEN starts reading at bit index at, which it destroys, of the bytes at SRC.
#define OPEN(at) \
	MOVQ at, DX;      \
	SHRQ $3, DX;      \
	ADDQ DX, SRC;     \
	ANDL $7, at;      \
	XORL BITS, BITS;  \
	MOVL $LAG, COUNT; \
	REFILL;           \
	CONSUME(at)

// CLOSE turns SRC into the index of the next unread bit of the bytes at base.
#define CLOSE(base) \
	SUBQ    base, SRC;       \
	MOVBLZX COUNT, COUNT;    \
	LEAQ    LAG(SRC*8), SRC; \
	SUBQ    COUNT, SRC

// NEXT_BITS copies BITS without the lag.
#define NEXT_BITS(to) RORXQ $LAG, BITS, to

// USE_TABLE prepares LOOK_UP's registers for the table at offset from base.
#define USE_TABLE(offset, base, entries, mask) \
	LEAQ (offset+table_entries)(base), entries; \
	MOVQ (offset+table_mask)(base), mask;       \
	SHLQ $LAG, mask

// LOOK_UP loads the main table's entry for the next bits.
#define LOOK_UP(entries, mask, e) \
	MOVL BITS, DX; \
	ANDL mask, DX; \
	MOVL (entries)(DX*1), e

// VALUE is entry.value. It turns next into the result, and destroys e.
#define VALUE(e, next) \
	BZHIQ e, next, next; \
	SHRL  $8, e;         \
	SHRXQ e, next, next; \
	SHRL  $8, e;         \
	ADDL  e, next
