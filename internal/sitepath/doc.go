// Package sitepath tells from the path of a saved robots.txt whose it is, and when it was fetched.
//
// There is one rule. The site is the one host in the path and the time the one date, in either order, each as a
// folder or as a part of a name. Without its host, date, separators and extension, the file's name must be empty or
// "robots". So all of these are read:
//
//	20240301120000/example.com/robots.txt
//	example.com/2024/03/01.txt
//	2024-03-01/example.com
//	example.com_20240301-robots.txt
package sitepath
