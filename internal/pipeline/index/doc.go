// Package index has the two stages that turn the indexes among a plan's inputs into records to read.
//
// The index stage has a task for each index, which finds the /robots.txt of every listed site. Such a record may
// redirect to a URL that was not wanted. The locate stage then searches all indexes again for those URLs, and so on
// down the chain, saving each search as it goes. Most redirects lead to the site's own /robots.txt under another
// scheme or with "www.", and need no further pass.
//
// Out goes a list of archives, each with the places of its wanted records. They join the plan as inputs, so the
// later stages need to know nothing of indexes.
package index
