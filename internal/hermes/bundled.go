package hermes

import (
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/durable"
	"curator/internal/text"
)

// Manifest maps the name of each bundled skill to its [BundledHash] as shipped. Old manifests have no hashes.
type Manifest map[string]string

// ReadManifest reads a library's .bundled_manifest. A missing file lists nothing.
func ReadManifest(library string) (Manifest, error) {
	const fix = "restore it from a backup, or delete it and start Hermes, which writes it again"
	path := filepath.Join(library, ".bundled_manifest")
	content, _, err := readText(path, fix)
	manifest := Manifest{}
	if text.IsBinary([]byte(content)) {
		return manifest, &DamagedError{path, errors.New("it is not text"), fix}
	}
	for line := range strings.Lines(content) {
		name, hash, _ := strings.Cut(line, ":")
		name = strings.TrimSpace(name)
		if name != "" {
			manifest[name] = strings.TrimSpace(hash)
		}
	}
	return manifest, err
}

const suppressedFile = ".curator_suppressed"

// ReadSuppressed returns the bundled skills that Hermes must not copy back in, because they were archived.
func ReadSuppressed(library string) (map[string]bool, error) {
	content, _, err := readText(filepath.Join(library, suppressedFile), "repair or delete it")
	names := map[string]bool{}
	for line := range strings.Lines(content) {
		if name := strings.TrimSpace(line); name != "" && name[0] != '#' {
			names[name] = true
		}
	}
	return names, err
}

// Suppress adds the names that map to true, and removes those that map to false.
func Suppress(library string, changes map[string]bool) error {
	if len(changes) == 0 {
		return nil
	}
	before, err := ReadSuppressed(library)
	if err != nil {
		return err
	}
	after := maps.Clone(before)
	maps.Copy(after, changes)
	maps.DeleteFunc(after, func(_ string, suppressed bool) bool { return !suppressed })
	if maps.Equal(before, after) {
		return nil
	}
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(after)) {
		out.WriteString(name + "\n")
	}
	return durable.WriteFile(filepath.Join(library, suppressedFile), []byte(out.String()), 0o600)
}
