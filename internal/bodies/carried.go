package bodies

import "github.com/cespare/xxhash/v2"

// carriedFiles holds parsed files for later origins, since many origins serve the same robots.txt. Most files
// are never seen again, and would only be work for the garbage collector. So a file is held from the second
// time that it comes. It takes the place that its hash gives it, and there are enough for the commonest files.
type carriedFiles struct {
	places [1024]carriedPlace
	count  int
	bytes  int64
}

type carriedPlace struct {
	lastCame uint64 // the hash of the last file that had this place
	held     uint64 // the hash of file
	file     *parsedFile
}

func (c *carriedFiles) placeOf(hash uint64) *carriedPlace {
	return &c.places[hash%uint64(len(c.places))]
}

// get returns nil if the file is not held.
func (c *carriedFiles) get(key parseKey) *parsedFile {
	hash := key.hash()
	if place := c.placeOf(hash); place.held == hash && place.file != nil && place.file.key == key {
		return place.file
	}
	return nil
}

// cameBefore notes a file that is not held, and reports whether it was the last to come to its place.
func (c *carriedFiles) cameBefore(key parseKey) bool {
	hash := key.hash()
	place := c.placeOf(hash)
	cameBefore := place.lastCame == hash
	place.lastCame = hash
	return cameBefore
}

// hold first drops all the other files if they take more than the limit.
func (c *carriedFiles) hold(file *parsedFile, limit int64) {
	hash := file.key.hash()
	place := c.placeOf(hash)
	if c.bytes > limit && c.count >= leastCached {
		*c = carriedFiles{}
	}
	if place.file != nil {
		c.count, c.bytes = c.count-1, c.bytes-place.file.bytes
	}
	place.file, place.held, c.count, c.bytes = file, hash, c.count+1, c.bytes+file.bytes
}

func (k parseKey) hash() uint64 { return xxhash.Sum64String(k.sha256) + uint64(k.dialect) }
