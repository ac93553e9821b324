// Package corpus splits a table, a WebDataset or an archive in two. The file and a
// decision for each row come in; the kept rows and the removed rows go out, in the
// file's own format and order, with every value unchanged.
//
// Rows are counted by the same reader that gave the pipeline their URLs, so the
// decisions cannot slip. Neither a row group nor a column of Parquet is ever held
// whole. Of Arrow, one record batch is. Samples and records are copied as stretches of bytes.
package corpus
