package gitstore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5"
)

// indexedPacks hides each pack that has no index. Git ignores such a pack, where go-git fails every read.
type indexedPacks struct{ billy.Filesystem }

func (f indexedPacks) ReadDir(dir string) ([]fs.FileInfo, error) {
	entries, err := f.Filesystem.ReadDir(dir)
	names := map[string]bool{}
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return slices.DeleteFunc(entries, func(entry fs.FileInfo) bool {
		base, isPack := strings.CutSuffix(entry.Name(), ".pack")
		return isPack && !names[base+".idx"]
	}), err
}

// IndexOrphanPacks gives an index to each pack that has none, since it may hold the only copy of some history.
// A pack that git cannot index stays where it is, unused.
func (s *Store) IndexOrphanPacks(ctx context.Context) {
	for _, pack := range s.OrphanPacks() {
		// Git writes an index in place, and half of one would stop every read.
		temp := filepath.Join(s.commonDir, "objects", "tmp_obj_orphan.idx")
		if _, err := s.Git(ctx, "-c", "pack.writeReverseIndex=false", "index-pack", "-o", temp, pack); err == nil {
			_ = os.Rename(temp, indexOf(pack))
		}
	}
}

// OrphanPacks lists the packs that have no index.
func (s *Store) OrphanPacks() []string {
	dir := filepath.Join(s.commonDir, "objects", "pack")
	names, _ := fs.Glob(os.DirFS(dir), "pack-*.pack")
	var orphans []string
	for _, name := range names {
		pack := filepath.Join(dir, name)
		if _, err := os.Stat(indexOf(pack)); err != nil {
			orphans = append(orphans, pack)
		}
	}
	return orphans
}

func indexOf(pack string) string { return strings.TrimSuffix(pack, ".pack") + ".idx" }
