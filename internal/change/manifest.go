package change

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

const (
	// ManifestFile says what an umbrella holds. No agent lists or loads it. An umbrella of format 1 has none.
	ManifestFile = ".merged.json"
	// MergedFile is the name of a SKILL.md that is copied in its folder, where no agent must load it as a skill.
	MergedFile = "SKILL.merged.md"
)

// manifest is part of the stored format. Its paths start from the umbrella.
type manifest struct {
	Sources []record `json:"sources"`
	// IsNew is set if a merge made the umbrella.
	IsNew    bool   `json:"new,omitempty"`
	Overview string `json:"overview,omitempty"`
	// Own is the file of the umbrella's own text, once that is behind the router.
	Own string `json:"own,omitempty"`
	// Shared are the umbrella's own files that a source had too.
	Shared []string `json:"shared,omitempty"`
}

// record says where one source is in its umbrella.
type record struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// File is the one to read for the source's text.
	File string `json:"file"`
	// Front is the frontmatter that File leaves out.
	Front string `json:"frontmatter,omitempty"`
	// HasNamesake is set if another skill goes by its name, so that the name was not rewritten.
	HasNamesake bool `json:"namesake,omitempty"`
	// Folder identifies the record. It has the source's other files, unless IsFlat.
	Folder string `json:"folder"`
	// IsFlat is set if those files are among the umbrella's own, where Files says.
	IsFlat bool              `json:"flat,omitempty"`
	Files  map[string]string `json:"files,omitempty"`

	// IsFused is set if the text was taken block by block. Parts are the files under references/ that the plan made.
	IsFused    bool      `json:"fused,omitempty"`
	Parts      []string  `json:"parts,omitempty"`
	Superseded []dropped `json:"superseded,omitempty"`
	// HasLeft is set on a fused source that was restored while the others still need its blocks.
	HasLeft bool `json:"left,omitempty"`
}

// dropped names a superseded block and its replacement by the digests of their words.
type dropped struct {
	Block  string `json:"block"`
	By     string `json:"by"`
	Reason string `json:"reason"`
}

func parseManifest(data []byte) (manifest, error) {
	var m manifest
	if data == nil {
		return m, nil
	}
	if err := json.Unmarshal([]byte(strings.TrimPrefix(string(data), "\ufeff")), &m); err != nil {
		return manifest{}, err
	}
	// Anyone can ship a skill with such a file.
	paths := append([]string{cmp.Or(m.Own, skillmd.FileName)}, m.Shared...)
	for _, r := range m.Sources {
		paths = slices.Concat(paths, []string{r.File, r.Folder}, r.Parts, slices.Collect(maps.Values(r.Files)))
	}
	if slices.ContainsFunc(paths, func(file string) bool { return !gitstore.ValidPath(file) }) {
		return manifest{}, errors.New("it names a file outside the skill")
	}
	return m, nil
}

// fileAt stands for no file if there are no sources.
func (m manifest) fileAt(store *gitstore.Store, file string) gitstore.File {
	if len(m.Sources) == 0 {
		return gitstore.File{Path: file}
	}
	data, _ := json.MarshalIndent(m, "", "  ") // It has only text, lists and flags.
	return store.NewFile(file, append(data, '\n'))
}

// manifestOf is empty if the manifest is damaged. Whatever would write to the umbrella stops at [openUmbrella].
func manifestOf(tree gitstore.Tree, umbrella string) manifest {
	m, _ := parseManifest(tree.Read(umbrella + "/" + ManifestFile))
	return m
}

// recordOf finds the record of the copy in a folder, which is two below its umbrella. A copy of format 1 has none.
func recordOf(tree gitstore.Tree, folder string) (r record, umbrella string, ok bool) {
	umbrella = path.Dir(path.Dir(folder))
	for _, r := range manifestOf(tree, umbrella).Sources {
		if umbrella+"/"+r.Folder == folder {
			return r, umbrella, true
		}
	}
	return record{}, umbrella, false
}

// isInFolder reports whether the text is in the source's folder, as in format 1. So it is for an umbrella in another.
func (r record) isInFolder() bool { return layout.Within(r.File, r.Folder) }

// wholeText returns a source's SKILL.md from its umbrella. Of a fused one it is only the frontmatter.
func (r record) wholeText(tree gitstore.Tree, umbrella string) []byte {
	if r.IsFused {
		return []byte(r.Front)
	}
	return append([]byte(r.Front), tree.Read(umbrella+"/"+r.File)...)
}

func (r record) fields(tree gitstore.Tree, umbrella string) []skillmd.Field {
	codexFile := cmp.Or(r.Files[skillmd.CodexFile], r.Folder+"/"+skillmd.CodexFile)
	return append(skillmd.Fields(skillmd.FileName, r.wholeText(tree, umbrella)),
		skillmd.Fields(skillmd.CodexFile, tree.Read(umbrella+"/"+codexFile))...)
}

// HasCopy reports whether an umbrella has the copy that a [Header] places in this folder, which need not exist.
func HasCopy(tree gitstore.Tree, folder string) bool {
	_, _, isRecorded := recordOf(tree, folder)
	return isRecorded || !tree.Dir(folder).ID().IsZero()
}

// HoldsSource is [HasCopy], less the sources that were restored from a fused umbrella.
func HoldsSource(tree gitstore.Tree, folder string) bool {
	r, _, _ := recordOf(tree, folder)
	return !r.HasLeft && HasCopy(tree, folder)
}

// CopyRoot returns the folder that stands for the source's own in a copy: that of the copy, or the umbrella's.
func CopyRoot(tree gitstore.Tree, folder string) string {
	if r, umbrella, _ := recordOf(tree, folder); r.IsFlat {
		return umbrella
	}
	return folder
}

// CopyNames maps each own file that a source had before a merge to its path after it.
func CopyNames(before, after gitstore.Tree, copied Move) map[string]string {
	r, umbrella, ok := recordOf(after, copied.To)
	if !ok {
		return namesInFolder(before, copied)
	}
	return r.names(before, copied.From, umbrella)
}

func (r record) names(before gitstore.Tree, source, umbrella string) map[string]string {
	names := namesInFolder(before, Move{source, umbrella + "/" + r.Folder})
	for from, to := range r.Files {
		names[source+"/"+from] = umbrella + "/" + to
	}
	names[source+"/"+skillmd.FileName] = umbrella + "/" + r.File
	return names
}

// Source is a skill that was merged into an umbrella.
type Source struct {
	Name string `json:"name"`
	// Path is where it lived. Format 1 does not say.
	Path string `json:"path,omitempty"`
	// File has its text, and starts from the umbrella's folder.
	File string `json:"file"`
}

// Sources lists what an umbrella holds, also through the umbrellas that were merged into it.
func Sources(tree gitstore.Tree, umbrella string) []Source {
	return skillFolder{
		read: func(file string) []byte { return tree.Read(path.Join(umbrella, file)) },
		folders: func(dir string) []string {
			_, names := tree.Dir(path.Join(umbrella, dir)).Children()
			return names
		},
	}.sources(".")
}

// MergedTexts lists the files on disk that have text which was in a SKILL.md, from the umbrella's folder.
func MergedTexts(dir string) []string {
	data, _ := regular.ReadFile(filepath.Join(dir, ManifestFile))
	m, _ := parseManifest(data)
	files := []string{m.Own}
	for _, r := range m.Sources {
		files = append(files, r.Parts...)
	}
	for _, source := range SourcesOnDisk(dir) {
		files = append(files, source.File)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		return file == "" || file == skillmd.FileName
	})
}

// SourcesOnDisk is [Sources] for a skill's folder on disk. It passes over what it cannot read.
func SourcesOnDisk(dir string) []Source {
	return skillFolder{
		read: func(file string) []byte {
			data, _ := regular.ReadFile(filepath.Join(dir, filepath.FromSlash(file)))
			return data
		},
		folders: func(inner string) (names []string) {
			entries, _ := fs.ReadDir(os.DirFS(dir), inner)
			for _, entry := range entries {
				if entry.IsDir() {
					names = append(names, entry.Name())
				}
			}
			return names
		},
	}.sources(".")
}

type skillFolder struct {
	read    func(file string) []byte
	folders func(dir string) []string
}

func (f skillFolder) sources(dir string) []Source {
	var sources []Source
	m, _ := parseManifest(f.read(path.Join(dir, ManifestFile)))
	for _, r := range m.Sources {
		file := r.File
		if file == skillmd.FileName && dir != "." {
			file = cmp.Or(m.Own, MergedFile)
		} else if file == skillmd.FileName {
			file = cmp.Or(m.Own, file)
		}
		if !r.HasLeft {
			sources = append(sources, Source{r.Name, r.Path, path.Join(dir, file)})
		}
	}
	for _, name := range f.folders(path.Join(dir, "references")) {
		file := path.Join(dir, "references", name, MergedFile)
		data := f.read(file)
		if data == nil {
			continue
		}
		if !slices.ContainsFunc(sources, func(source Source) bool { return source.File == file }) {
			sources = append(sources, Source{Name: cmp.Or(skillmd.RecordName(data), name), File: file})
		}
		sources = append(sources, f.sources(path.Dir(file))...)
	}
	return sources
}
