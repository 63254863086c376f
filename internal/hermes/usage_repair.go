package hermes

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"curator/internal/durable"
	"curator/internal/regular"
	"curator/internal/text"
)

// Salvage is what can still be read of a damaged usage file.
type Salvage struct {
	// Whole holds the records that are intact.
	Whole Usage
	// Flags holds the pins and locks of records that are not.
	Flags []RecordEdit

	records fields
}

var (
	recordStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("(?:[^"\\\n]|\\.)*")\s*:\s*\{`) })
	trueFlag    = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)"(pinned|locked)"\s*:\s*"?[ty1]`)
	})
)

// salvageUsage reads records one by one, so that those on both sides of the damage survive.
func salvageUsage(data []byte) Salvage {
	isUTF16 := bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff"))
	if !isUTF16 {
		// A cut through a character must not make the whole file read as another encoding.
		data = bytes.ToValidUTF8(bytes.ReplaceAll(data, []byte{0}, nil), nil)
	}
	content := text.Decode(data)
	s := Salvage{Whole: Usage{}, records: fields{}}
	starts := recordStart().FindAllStringSubmatchIndex(content, -1)
	done := 0
	for i, start := range starts {
		var key string
		if start[0] < done || json.Unmarshal([]byte(content[start[2]:start[3]]), &key) != nil {
			continue
		}
		body := content[start[1]-1:]
		var raw json.RawMessage
		if json.NewDecoder(strings.NewReader(body)).Decode(&raw) == nil && isRecord(raw) {
			s.records[key], s.Whole[key], done = raw, parseRecord(gjson.ParseBytes(raw)), start[1]-1+len(raw)
			continue
		}
		// The remains end at the next object that is not one of their own fields.
		for _, next := range starts[i+1:] {
			if json.NewDecoder(strings.NewReader(content[next[1]-1:])).Decode(&raw) != nil || isRecord(raw) {
				body = content[start[1]:next[0]]
				break
			}
		}
		var remains Record
		for _, flag := range trueFlag().FindAllStringSubmatch(body, -1) {
			isPin := strings.EqualFold(flag[1], "pinned")
			remains.Pinned, remains.Locked = remains.Pinned || isPin, remains.Locked || !isPin
		}
		s.keepFlags(key, remains)
	}
	return s
}

// isRecord tells a record from a value nested in one, and from one that lost its brace and so holds the next.
func isRecord(raw json.RawMessage) bool {
	var record fields
	if json.Unmarshal(raw, &record) != nil {
		return false
	}
	ownFields := []string{"created_at", "created_by", "last_used_at", "use_count", "state", "pinned", "locked"}
	hasOwnField := false
	for name, value := range record {
		if value[0] == '{' && isRecord(value) {
			return false
		}
		hasOwnField = hasOwnField || slices.Contains(ownFields, name)
	}
	return hasOwnField
}

func (s *Salvage) keepFlags(key string, record Record) {
	on, edit := true, RecordEdit{Key: key}
	if record.Pinned {
		edit.Pinned = &on
	}
	if record.Locked {
		edit.Locked = &on
	}
	if _, isWhole := s.Whole[key]; !isWhole && !edit.isDefault() {
		s.Flags = append(s.Flags, edit)
	}
}

// AddBackupFlags takes the pins and locks of lost records from Hermes's newest backup, if it was made after since.
func (s *Salvage) AddBackupFlags(library string, since time.Time) {
	backups, _ := os.ReadDir(filepath.Join(library, ".curator_backups"))
	for _, backup := range slices.Backward(backups) {
		file := filepath.Join(library, ".curator_backups", backup.Name(), "skills.tar.gz")
		if info, err := os.Stat(file); err != nil || !info.ModTime().After(since) {
			continue
		}
		older := salvageUsage(readFromTarball(file, UsageFile)).Whole
		for key, record := range older {
			s.keepFlags(key, record)
		}
		if len(older) > 0 {
			return
		}
	}
}

// readFromTarball returns nil if the member cannot be read.
func readFromTarball(file, member string) []byte {
	f, err := regular.Open(file)
	if err != nil {
		return nil
	}
	defer f.Close()
	unzipped, err := gzip.NewReader(f)
	if err != nil {
		return nil
	}
	archive := tar.NewReader(unzipped)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		if path.Clean(header.Name) == member {
			data, _ := io.ReadAll(io.LimitReader(archive, 64<<20))
			return data
		}
	}
	return nil
}

// RepairUsage replaces a damaged usage file with its whole records, its flags, and the edits that complete returns.
// Each edit makes its record if need be. It returns where the damaged bytes are kept, or "" if the file was sound.
func RepairUsage(
	ctx context.Context, library string, now time.Time, complete func(*Salvage) []RecordEdit,
) (kept string, err error) {
	file := filepath.Join(library, UsageFile)
	unlock, err := durable.Lock(ctx, file+".lock", 30*time.Second)
	if err != nil {
		return "", err
	}
	defer unlock()
	_, damage := ReadUsage(library)
	if damage == nil {
		return "", nil
	}
	data, err := regular.ReadFile(file)
	if err != nil {
		return "", damage
	}
	s := salvageUsage(data)
	edits := complete(&s)
	for _, edit := range append(edits, s.Flags...) {
		edit.applyTo(s.records, now)
	}
	for at := now.UTC(); kept == "" || regular.HasEntry(kept); at = at.Add(time.Second) {
		kept = file + at.Format(".damaged-20060102-150405")
	}
	if err := durable.WriteFile(kept, data, 0o600); err != nil {
		return "", err
	}
	return kept, durable.WriteFile(file, encodeJSON(s.records), 0o600)
}

// IsUsageDamage reports whether err says that the usage file can be opened and not understood.
func IsUsageDamage(err error) bool {
	var damaged *DamagedError
	return errors.As(err, &damaged) && filepath.Base(damaged.Path) == UsageFile && !errors.Is(damaged, fs.ErrPermission)
}
