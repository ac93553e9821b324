// Package addresses checks where a request in a server's log came from. Lists of a crawler's addresses, and of the
// site's own proxies, come in. For each request, the address that counts goes out, and whether it is the crawler's.
package addresses
