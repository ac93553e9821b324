// Package records is the independent reader of archives. A WARC or ARC file comes in, plain or
// compressed, and its records go out one by one, each with its bytes and the state of its digests.
// A Pairer tells which request goes with which answer, and Record.Mask overwrites secrets.
//
// It shares no code with package ingest, so that a fault in one is not repeated by the other. WARC
// headers are read by github.com/slyrz/warc, and gzip and HTTP by the standard library. It repairs
// less than ingest does, and says of each record what it could not make out.
//
// # Members and groups
//
// A compressed file is a series of members: gzip members or zstd frames. Most writers give each record
// a member of its own, but some compress the whole file at once, or in blocks of a fixed size. So the
// reader takes a group at a time: one member that starts with a record, and all that follow it and do
// not. No record reaches past the end of its group, whatever length it states. Only the first record of
// a group has an offset. A plain file is one group, in which every record has an offset.
package records
