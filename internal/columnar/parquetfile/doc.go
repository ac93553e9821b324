// Package parquetfile reads and writes Parquet files, a column at a time. URL
// tables, corpora and an audit's own tables all go through it.
//
// A file is a series of row groups and then a footer. A row group has one chunk
// for each leaf of the schema, and a chunk is a series of compressed pages. A page
// holds entries, each of which has two levels and perhaps a value. The repetition
// level is 0 where a row starts. The definition level counts the optional and
// repeated fields on the leaf's path that are present, so only an entry at the
// highest level has a value.
//
// The metadata, the codecs and the encoders of integers are parquet-go's. Pages are
// decoded here, so that one of 100 MB, as DuckDB writes them, can be streamed. They
// are assembled here, so that a value that many rows repeat is handled once.
// BenchmarkLargePage and BenchmarkCopy compare both with the library. Every count,
// size and checksum that a file states is checked against what its pages hold.
package parquetfile
