package search

import (
	"bytes"
	"encoding/binary"
	"io"

	"curator/internal/text"
)

const (
	// maxFile is how much of a file is searched.
	maxFile = 16 << 20
	// firstRead is enough for most files, and to tell that a large one is not text.
	firstRead = 64 << 10
)

// reader searches one document after another, with one buffer.
type reader struct {
	*query
	buffer bytes.Buffer
}

func (r *reader) scan(document Document) scanned {
	s := newScanned(len(r.terms))
	s.unreadable = r.eachText(document, func(place int, data []byte) {
		data = r.lower(data)
		s.places[place].size += len(data)
		for i, t := range r.terms {
			s.places[place].add(i, t.count(data))
		}
	})
	return s
}

// eachText gives visit the texts of a document with their places in [scanned]. It may overwrite them.
func (r *reader) eachText(document Document, visit func(place int, data []byte)) (unreadable []error) {
	visit(0, []byte(document.Name))
	visit(1, []byte(document.Description))
	for i, file := range document.Files {
		data, err := r.read(document, file)
		if err != nil {
			unreadable = append(unreadable, err)
		}
		if i == 0 && document.Description == "" {
			visit(1, description(data))
		}
		visit(2+min(i, 1), data)
	}
	return unreadable
}

// description returns the lines of that field of the frontmatter. Its YAML marks do not matter to a search.
func description(data []byte) []byte {
	rest, ok := bytes.CutPrefix(bytes.TrimPrefix(data, []byte(text.BOM)), []byte("---"))
	if !ok {
		return nil
	}
	frontmatter, _, _ := bytes.Cut(rest, []byte("\n---"))
	_, value, _ := bytes.Cut(frontmatter, []byte("\ndescription:"))
	end := 0
	for line := range bytes.Lines(value) {
		if end > 0 && line[0] > ' ' {
			break
		}
		end += len(line)
	}
	return value[:end]
}

// read returns a file's text until the next read, or nil if it is not text.
func (r *reader) read(document Document, path string) ([]byte, error) {
	if document.Read != nil {
		return document.Read(path), nil
	}
	file, err := open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	r.buffer.Reset()
	n, err := r.buffer.ReadFrom(io.LimitReader(file, firstRead))
	start := r.buffer.Bytes()
	isUTF16 := bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff"))
	if err != nil || !isUTF16 && text.IsBinary(start) {
		return nil, err
	}
	if n == firstRead {
		_, err = r.buffer.ReadFrom(io.LimitReader(file, maxFile-firstRead))
	}
	if isUTF16 {
		return []byte(text.Decode(r.buffer.Bytes())), err
	}
	return r.buffer.Bytes(), err
}

// lower returns data in lower case, and may overwrite it.
func (q *query) lower(data []byte) []byte {
	if q.foldsUnicode {
		return bytes.ToLower(data)
	}
	// Eight bytes at a time: each sum sets a byte's top bit if the byte has reached that letter.
	const each, top = 0x0101010101010101, 0x8080808080808080
	rest := data
	for ; len(rest) >= 8; rest = rest[8:] {
		word := binary.LittleEndian.Uint64(rest)
		low := word &^ top
		fromA, pastZ := low+(0x80-'A')*each, low+(0x80-'Z'-1)*each
		binary.LittleEndian.PutUint64(rest, word|(fromA&^pastZ&^word&top)>>2)
	}
	for i, b := range rest {
		if b >= 'A' && b <= 'Z' {
			rest[i] += 'a' - 'A'
		}
	}
	return data
}
