// Package bundle writes and checks evidence bundles. A bundle is a WACZ that holds some captures of an
// audit, and every record that their verdicts rest on. docs/evidence.md describes its files.
//
// Export builds a bundle in a temporary folder, in four steps:
//
//  1. It reads the audit's rows, and sorts the records that they cite by file and offset (needed.go).
//  2. It reads each of those files once from its start, and copies the cited records with their
//     requests and warcinfo (copy.go), masking their secrets (archive.go). Each source file becomes one
//     file of the bundle, in its own order, because that order decides between records of the same second.
//  3. It finds the lines of logs and hashes the sources (sources.go), and writes the list (captures.go).
//  4. It checks the folder just as Verify would, and only then zips it.
//
// Verify unpacks a bundle into a temporary folder (unpack.go), checks its hashes (hashes.go), and audits
// its records afresh (reaudit.go). The independent reader then reads each archive once, and compares each
// record with the list of records and with all that the fresh audit says of it (inventory.go). Last, each
// listed capture is compared with that audit (rejudge.go).
//
// The report, the index and the pages are written by those checks, so they show only what the
// bundle bears out. Export packs those files, and Verify compares them with the bundle's own.
package bundle
