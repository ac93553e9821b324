// Package stream turns an archive file, plain or compressed, into its decoded bytes.
//
// A compressed file is a series of members: gzip members, zstd frames or bzip2
// streams. A [Stream] joins them, and tells where each lay in the file and how far
// checksums vouch for the bytes. It stops at a damaged member, and
// [Stream.Resume] finds the next true one. Of records it knows only how one starts.
package stream
