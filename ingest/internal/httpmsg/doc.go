// Package httpmsg reads the HTTP messages in records, as leniently as real archives need.
//
// [Head.Parse] picks the few fields that an audit needs out of a head, in place. A
// [Payload] yields the body that follows without its transfer and content codings.
package httpmsg
