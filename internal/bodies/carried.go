package bodies

import "github.com/cespare/xxhash/v2"

// carriedFiles holds parsed files for later origins, since many origins serve the same robots.txt. Most files
// are never seen again, so keeping one must cost next to nothing: it takes the place that its hash gives it,
// whatever was there. There are enough places for the commonest files.
type carriedFiles struct {
	places [512]struct {
		hash  uint64
		bytes int64
		file  *parsedFile
	}
	count int
	bytes int64
}

// get returns nil if the file is not held.
func (c *carriedFiles) get(key parseKey) *parsedFile {
	hash := key.hash()
	if place := &c.places[hash%uint64(len(c.places))]; place.hash == hash && place.file != nil && place.file.key == key {
		return place.file
	}
	return nil
}

// put adds a file. It first drops all the others if they take more than the limit.
func (c *carriedFiles) put(file *parsedFile, limit int64) {
	if c.bytes > limit && c.count >= leastCached {
		*c = carriedFiles{}
	}
	hash := file.key.hash()
	place := &c.places[hash%uint64(len(c.places))]
	if place.file == nil {
		c.count++
	}
	c.bytes += file.bytes - place.bytes
	place.hash, place.bytes, place.file = hash, file.bytes, file
}

func (k parseKey) hash() uint64 { return xxhash.Sum64String(k.sha256) + uint64(k.dialect) }
