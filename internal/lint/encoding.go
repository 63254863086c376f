package lint

import (
	"io/fs"
	"os"
	"path"
	"strings"

	"curator/internal/library"
	"curator/internal/text"
)

// checkEncoding reports the pages under references/ that an agent cannot read as text.
func (l *linter) checkEncoding(skill *library.Skill) {
	files := os.DirFS(skill.Dir)
	var problems []string
	// A folder or a page that cannot be opened has no encoding to report.
	_ = fs.WalkDir(files, "references", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !strings.EqualFold(path.Ext(file), ".md") {
			return err
		}
		data, _ := fs.ReadFile(files, file)
		if problem := text.CheckUTF8(file, data); problem != nil {
			problems = append(problems, problem.Error())
		}
		return nil
	})
	if len(problems) > 0 {
		l.report(encoding, skill.Path, "%s", text.List(problems, 3))
	}
}
