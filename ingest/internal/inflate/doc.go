// Package inflate decodes gzip members (RFC 1952) of DEFLATE data (RFC 1951).
//
// Compressed bytes come in through an [Input], which the caller shares, so that
// it knows where each member starts and ends. A [Member] hands the decoded bytes
// out as views of its window and checks the trailer. Memory does not depend on
// the size of a member, and nothing is allocated for one.
//
// The three hot loops and the CRC have amd64 assembly versions, chosen at run
// time. The purego build tag leaves them out.
package inflate
