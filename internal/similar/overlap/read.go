package overlap

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// Read loads skills from the disk. It reads support files only where two SKILL.md files agree.
func Read(skills []*library.Skill) []Skill {
	read := make([]Skill, len(skills))
	twins := map[[2]string][]int{}
	for i, skill := range skills {
		doc := skill.Doc()
		read[i] = Skill{Path: skill.Path, Name: skill.Name, Doc: doc, Archived: layout.IsArchived(skill.Path)}
		for _, source := range change.SourcesOnDisk(skill.Dir) {
			read[i].Holds = append(read[i].Holds, source.Name)
		}
		key := [2]string{doc.Description, doc.Body}
		twins[key] = append(twins[key], i)
	}
	for _, set := range twins {
		if len(set) > 1 {
			for _, i := range set {
				read[i].Content = digest(skills[i].Dir)
			}
		}
	}
	return read
}

// digest sums a skill's own files, or returns "" if one cannot be read.
func digest(dir string) string {
	sum, files := sha256.New(), os.DirFS(dir)
	err := fs.WalkDir(files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == "." {
			return err
		}
		if entry.IsDir() {
			_, err := fs.Stat(files, path.Join(file, skillmd.FileName))
			if err == nil && !inSupportFolder(file) || layout.Hidden(entry.Name(), false) {
				return fs.SkipDir
			}
			return nil
		}
		fmt.Fprintf(sum, "\x00%s\x00", file)
		if !entry.Type().IsRegular() {
			return nil
		}
		f, err := files.Open(file)
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(sum, io.LimitReader(f, layout.MaxFileSize))
		return err
	})
	if err != nil {
		return ""
	}
	return string(sum.Sum(nil))
}

func inSupportFolder(dir string) bool {
	for path.Dir(dir) != "." {
		dir = path.Dir(dir)
	}
	return layout.Hidden(dir, true)
}
