package records

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/klauspost/compress/zstd"
	"github.com/tidwall/gjson"

	"curator/internal/hermes"
	"curator/internal/text"
)

const (
	chunkSize = 512 << 10
	// maxLine is the length past which a line is skipped. Only pictures and tool results are so long.
	maxLine = 8 << 20
	// checkedBytes is how much, at each end of what was read, must be unchanged for reading to go on from there.
	checkedBytes = 512
)

var chunks = sync.Pool{New: func() any { return new([chunkSize]byte) }}

// format describes the transcripts of one agent: files with a JSON row on each line.
type format struct {
	// folders hold the transcripts. What lies directly in one has depth 1.
	folders      []string
	enters       func(folder string, depth int) bool
	isTranscript func(file string, depth int) bool
	// watchDepth is that of the deepest folders that get a new session however old they are.
	watchDepth int
	// row sees every line, so it must pass over most of them without parsing.
	row func(t *transcript, line []byte)
}

// position is how far a file was read.
type position struct {
	Stamp stamp
	// Offset is that of the first line that was not read whole. In a database it is the last row's id.
	Offset int64
	// Check tells whether what lies before Offset is still what was read.
	Check int64
	// WorkDir is the session's working folder at Offset.
	WorkDir string
	// Understood is set once a line was JSON.
	Understood bool
}

// transcript is a file that is being read.
type transcript struct {
	findings
	position
	format *format
	path   string
}

func (t *transcript) read(ctx context.Context) error {
	file, err := os.Open(t.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if strings.HasSuffix(t.path, ".json") {
		return t.geminiDocument(file)
	}
	if strings.HasSuffix(t.path, ".zst") {
		return t.compressed(ctx, file)
	}
	if t.Offset > 0 && checksum(file, t.Offset) != t.Check {
		t.position = position{}
	}
	if _, err := file.Seek(t.Offset, io.SeekStart); err != nil {
		return err
	}
	err = t.stream(ctx, file)
	t.Check = checksum(file, t.Offset)
	return err
}

// compressed reads a whole file. Nothing is ever added to one.
func (t *transcript) compressed(ctx context.Context, file io.Reader) error {
	decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer decoder.Close()
	t.position = position{}
	return t.stream(ctx, decoder)
}

// checksum covers both ends of a file's first size bytes. It is -1 if there are not so many.
func checksum(file *os.File, size int64) int64 {
	n := min(size, checkedBytes)
	ends := make([]byte, 2*n)
	_, startErr := file.ReadAt(ends[:n], 0)
	_, endErr := file.ReadAt(ends[n:], size-n)
	if startErr != nil || endErr != nil {
		return -1
	}
	return int64(crc32.ChecksumIEEE(ends))
}

// stream reads to the end, and moves Offset past the last whole line.
func (t *transcript) stream(ctx context.Context, in io.Reader) error {
	chunk := chunks.Get().(*[chunkSize]byte)
	defer chunks.Put(chunk)
	buffer, filled := chunk[:], 0
	// skipped counts the bytes dropped from a line that is too long.
	skipped := 0
	for ctx.Err() == nil {
		n, err := in.Read(buffer[filled:])
		filled += n
		if bytes.IndexByte(buffer[filled-n:filled], '\n') >= 0 {
			start, end := 0, bytes.LastIndexByte(buffer[:filled], '\n')+1
			if skipped > 0 {
				start = bytes.IndexByte(buffer, '\n') + 1
			}
			t.lines(buffer[start:end])
			t.Offset += int64(skipped + end)
			filled, skipped = copy(buffer, buffer[end:filled]), 0
		}
		switch {
		case errors.Is(err, io.EOF):
			// The last line may lack only its newline. It is read again next time, and counts once.
			if skipped == 0 {
				t.lines(buffer[:filled])
			}
			return nil
		case err != nil:
			return err
		case filled == maxLine:
			filled, skipped = 0, skipped+filled
		case filled == len(buffer):
			longer := make([]byte, 4*filled)
			copy(longer, buffer)
			buffer = longer
		}
	}
	return ctx.Err()
}

// lines reads a run of lines. Rows are in order of time, so if the ends share a day the rest need no dating.
func (t *transcript) lines(run []byte) {
	run = bytes.TrimPrefix(run, []byte(text.BOM))
	var lines [][]byte
	for line := range bytes.Lines(run) {
		t.Understood = t.Understood || line[0] == '{' && gjson.ValidBytes(line)
		t.format.row(t, line)
		lines = append(lines, line)
	}
	var first, last Day
	for ; len(lines) > 0 && first == 0; lines = lines[1:] {
		first = t.date(lines[0])
	}
	for ; len(lines) > 0 && last == 0; lines = lines[:len(lines)-1] {
		last = t.date(lines[len(lines)-1])
	}
	if first != last {
		for _, line := range lines {
			t.date(line)
		}
	}
}

// date notes and returns the day of a row, or 0.
func (t *transcript) date(line []byte) Day {
	at := timeOf(gjson.GetBytes(line, "timestamp"))
	if at.IsZero() {
		return 0
	}
	t.session(at)
	return DayOf(at)
}

func timeOf(value gjson.Result) time.Time {
	if !value.Exists() {
		return time.Time{}
	}
	at, _ := hermes.ParseTime(value.String())
	return at
}

// parse returns a line's row, which is empty if the line is damaged.
func parse(line []byte) gjson.Result {
	if !gjson.ValidBytes(line) {
		return gjson.Result{}
	}
	return gjson.ParseBytes(line)
}

// mentionsSkill leaves out the word's first letter, which has either case and is too common to search for quickly.
func mentionsSkill(line []byte) bool {
	return bytes.Contains(line, []byte("kill")) || bytes.Contains(line, []byte("KILL"))
}

func isSkillPath(path string) bool {
	return strings.Contains(path, "skill") || strings.Contains(path, "Skill") || strings.Contains(path, "SKILL")
}
