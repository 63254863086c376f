package change

import (
	"cmp"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// checkEncodings refuses a merge that would quote or rewrite a file that is not UTF-8, which would garble it.
// A file that is only copied keeps its bytes.
func checkEncodings(before gitstore.Tree, c *Change) error {
	var files []string
	copyOf := map[string]string{}
	for _, copied := range c.Copies {
		files = append(files, copied.From+"/"+skillmd.FileName)
		for from, to := range CopyNames(before, c.Tree, copied) {
			copyOf[from] = to
		}
	}
	for _, skill := range Touched(before, c.Tree) {
		for _, file := range OwnFiles(before, skill) {
			after := c.Tree.File(cmp.Or(copyOf[file.Path], file.Path))
			if after.Exists() && after.ID != file.ID {
				files = append(files, file.Path)
			}
		}
	}
	for _, file := range files {
		if err := text.CheckUTF8(file, before.Read(file)); err != nil {
			return hint.Wrap(err, "save it as UTF-8, since the merge would garble it")
		}
	}
	return nil
}
