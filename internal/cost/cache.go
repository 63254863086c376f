package cost

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"curator/internal/regular"
	"curator/repo"
)

// cache saves status the parsing of every skill, which would take longer than all else that it does.
type cache struct {
	Key    string  `json:"key"`
	Totals []Total `json:"totals"`
}

// Totals gives the library's cost for each agent that reads it. It is never nil.
func Totals(v *repo.View) []Total {
	m := Load(v)
	if !v.IsSetUp() {
		return m.Totals()
	}
	file, key := filepath.Join(v.Repo.PrivateDir(), "index-cache.json"), m.key()
	var cached cache
	data, _ := regular.ReadFile(file)
	if json.Unmarshal(data, &cached) == nil && cached.Key == key && cached.Totals != nil {
		return cached.Totals
	}
	cached = cache{key, m.Totals()}
	data, _ = json.Marshal(cached)
	// A cache that is missing or torn costs only time.
	_ = os.Remove(file)
	_ = os.WriteFile(file, data, 0o600)
	return cached.Totals
}

// key stands for all that the totals depend on, this program included.
func (m Model) key() string {
	sum := sha256.New()
	encoder := json.NewEncoder(sum)
	program, _ := os.Executable()
	if info, err := os.Stat(program); err == nil {
		_ = encoder.Encode([]int64{info.Size(), info.ModTime().UnixNano()})
	}
	var line []byte
	for _, f := range m {
		options := f.Options
		options.Now = options.Now.Truncate(24 * time.Hour)
		_ = encoder.Encode([]any{f.Agent.Name, f.Library.Dir, f.Categories, options})
		for _, s := range f.Skills {
			line = append(append(line[:0], s.Path...), 0)
			line = append(append(line, s.Real...), 0)
			line = binary.BigEndian.AppendUint32(line, s.Checksum)
			for _, flag := range []bool{s.WrongCase, s.FileIsLink, s.ExplicitOnly} {
				line = strconv.AppendBool(line, flag)
			}
			sum.Write(line)
		}
	}
	return hex.EncodeToString(sum.Sum(nil))
}
