//go:build !amd64 || purego

package inflate

import "hash/crc32"

// checksum is a running CRC-32.
type checksum struct {
	sum uint32
}

func (c *checksum) update(data []byte) { c.sum = crc32.Update(c.sum, crc32.IEEETable, data) }
