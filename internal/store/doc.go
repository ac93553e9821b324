// Package store moves bytes to and from local paths, http(s):// and s3://.
//
// Inputs are addresses: a [Client] lists them and opens each as an [Object],
// which resumes a broken transfer and refuses a file that has changed. Output
// goes to a [Folder], where a file appears whole or not at all. No error or
// notice holds more of an address than [Redact] leaves.
package store
