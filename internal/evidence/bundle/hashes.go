package bundle

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// These bound the two JSON files, which are held in memory. A real one has over 160 bytes for each object, and
// over 20 for each other value, so it reaches its size first.
const (
	maxJSONBytes   = 64 << 20
	maxJSONObjects = 400_000
	maxJSONValues  = 3_000_000
)

func checkJSONLimits(name string, text []byte) error {
	if len(text) > maxJSONBytes || bytes.Count(text, []byte("{")) > maxJSONObjects ||
		bytes.Count(text, []byte(",")) > maxJSONValues {
		return refusal(name + " has more than 64 MiB, 400,000 objects or 3 million values")
	}
	return nil
}

func (v *verifier) readJSON(name string, value any) error {
	file, isThere := v.unpacked[name]
	switch {
	case !isThere:
		return refusal(name + " is missing")
	case file.Bytes > maxJSONBytes:
		return refusal(name + " has more than 64 MiB")
	}
	text, err := os.ReadFile(v.path(name))
	if err == nil {
		err = checkJSONLimits(name, text)
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return refusal(fmt.Sprintf("%s cannot be read: %.200s", name, err))
	}
	return nil
}

// readPackage reads datapackage.json, and checks it and every other file against their hashes.
func (v *verifier) readPackage() error {
	var description dataPackage
	if err := v.readJSON(packageFile, &description); err != nil {
		return err
	}
	v.info, v.Files = description.Audit, len(v.unpacked)
	if v.info.FormatVersion < 1 {
		return refusal(packageFile + " was not written by robotsaudit export")
	}
	if description.Software != software() || v.info.FormatVersion != formatVersion {
		v.OtherRelease = fmt.Sprintf("%.80s, in format %d", description.Software, v.info.FormatVersion)
	}
	var digest resource
	if err := v.readJSON(digestFile, &digest); err != nil {
		return err
	}
	v.PackageHash = v.unpacked[packageFile].Hash
	if digest.Hash != v.PackageHash || digest.Path != packageFile {
		v.differ("%s has the hash %s, but %s says %.80s", packageFile, v.PackageHash, digestFile, digest.Hash)
	} else if v.info.FormatVersion > formatVersion {
		return errors.New("the bundle is in a newer format: upgrade robotsaudit")
	}
	v.checkHashes(description.Resources)
	return nil
}

func (v *verifier) checkHashes(resources []resource) {
	listed := map[string]bool{packageFile: true, digestFile: true}
	for _, stated := range resources {
		listed[stated.Path] = true
		switch actual, isThere := v.unpacked[stated.Path]; {
		case !isThere:
			v.differ("%.200s is missing", stated.Path)
		case actual.Hash != stated.Hash:
			v.differ("%s has the hash %s, but %s says %.80s", stated.Path, actual.Hash, packageFile, stated.Hash)
		case actual.Bytes != stated.Bytes:
			v.differ("%s has %d bytes, but %s says %d", stated.Path, actual.Bytes, packageFile, stated.Bytes)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(v.unpacked)) {
		if !listed[name] {
			v.differ("%s has no hash in %s", name, packageFile)
		}
		digest := strings.TrimPrefix(v.unpacked[name].Hash, "sha256:")
		if suppliedName.MatchString(name) && !strings.Contains(name, digest) {
			v.differ("%s does not have the SHA-256 that it is named by", name)
		}
		if base := strings.TrimPrefix(name, auditFolder); isAuditFile(base) && name != v.info.place(base) {
			v.differ("%s is not a file of a bundle in format %d", name, v.info.FormatVersion)
		}
	}
	for _, name := range append(v.info.derivedFiles(), v.info.place(findingsFile), v.info.place(recordsFile)) {
		if _, isThere := v.unpacked[name]; !isThere && !listed[name] {
			v.differ("%s is missing", name)
		}
	}
}

// compareDerived compares the files that the checks have written with the bundle's. An earlier format
// had them otherwise, so there a difference proves nothing, and they stay unchecked.
func (v *verifier) compareDerived() error {
	for _, name := range v.info.derivedFiles() {
		sum := sha256.New()
		if _, err := v.derived.copyFile(sum, name); err != nil {
			return err
		}
		switch file, isThere := v.unpacked[name]; {
		case !isThere || file.Hash == labelled(sum):
		case v.info.FormatVersion < formatVersion:
			v.Unchecked = append(v.Unchecked, name)
		default:
			v.differ("%s is not the one that the bundle's records and lists give", name)
		}
	}
	return nil
}
