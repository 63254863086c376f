package gitstore

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"hash/crc32"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"

	"curator/internal/durable"
)

// looseLimit is the most objects written one by one. Each costs a sync, where a whole pack costs two.
const looseLimit = 24

// maxFlushedBytes is how much of a flush may stay in memory.
const maxFlushedBytes = 16 << 20

// PendingBytes returns the size of the objects that only memory holds.
func (s *Store) PendingBytes() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pendingBytes
}

// Flush writes and syncs the new objects. go-git would do neither the sync nor the single pack.
func (s *Store) Flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err != nil || len(s.pending) == 0 {
		return s.err
	}
	write := s.writeLoose
	if len(s.pending) > looseLimit {
		write = s.writePack
	}
	if err := write(); err != nil {
		return err
	}
	s.flushed = nil
	if s.pendingBytes <= maxFlushedBytes {
		s.flushed = s.pending
	}
	s.pending, s.pendingOrder, s.pendingBytes = map[ID]object{}, nil, 0
	return nil
}

func (s *Store) writeLoose() error {
	var out bytes.Buffer
	deflate := newDeflater(&out, zlib.BestSpeed)
	for _, id := range s.pendingOrder {
		out.Reset()
		kind := s.pending[id].kind
		data, err := s.load(kind, id)
		if err != nil {
			return err
		}
		deflate(objectHeader(kind, len(data)), data)
		name := id.String()
		if err := s.writeObjectFile(filepath.Join(name[:2], name[2:]), out.Bytes()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) writePack() error {
	pack := bytes.NewBufferString("PACK\x00\x00\x00\x02")
	pack.Write(binary.BigEndian.AppendUint32(nil, uint32(len(s.pending))))
	deflate, wrap := newDeflater(pack, zlib.BestSpeed), newDeflater(pack, zlib.NoCompression)
	var index idxfile.Writer
	for _, id := range s.pendingOrder {
		stored, offset := s.pending[id], pack.Len()
		if stored.base.IsZero() {
			pack.Write(packEntryHeader(stored.kind, len(stored.data)))
		} else {
			pack.Write(append(packEntryHeader(plumbing.REFDeltaObject, len(stored.data)), stored.base[:]...))
		}
		// Trees are mostly hashes and commits are short: compressing them takes long and saves little.
		if stored.kind == plumbing.BlobObject {
			deflate(stored.data)
		} else {
			wrap(stored.data)
		}
		index.Add(plumbing.Hash(id), uint64(offset), crc32.ChecksumIEEE(pack.Bytes()[offset:]))
	}
	checksum := sha1.Sum(pack.Bytes())
	pack.Write(checksum[:])
	encodedIndex, err := encodeIndex(&index, checksum)
	if err != nil {
		return err
	}
	// An index with no pack harms no reader, and git gc removes it. A pack with no index stays for good.
	base := filepath.Join("pack", "pack-"+ID(checksum).String())
	if err := s.writeObjectFile(base+".idx", encodedIndex); err != nil {
		return err
	}
	defer s.reopenDisk()
	return s.writeObjectFile(base+".pack", pack.Bytes())
}

// writeObjectFile names its temporary file as git does, so that git gc clears one that a crash left.
func (s *Store) writeObjectFile(name string, data []byte) error {
	objects := filepath.Join(s.commonDir, "objects")
	path := filepath.Join(objects, name)
	if err := durable.ReplaceVia(filepath.Join(objects, "tmp_obj_"), path, data, 0o644); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(path))
}

func encodeIndex(writer *idxfile.Writer, packChecksum plumbing.Hash) ([]byte, error) {
	if err := writer.OnFooter(packChecksum); err != nil {
		return nil, err
	}
	index, err := writer.Index()
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	_, err = idxfile.NewEncoder(&out).Encode(index)
	return out.Bytes(), err
}

func packEntryHeader(kind plumbing.ObjectType, size int) []byte {
	header := []byte{byte(kind)<<4 | byte(size&0x0f)}
	size >>= 4
	if size > 0 {
		header[0] |= 0x80
		header = binary.AppendUvarint(header, uint64(size))
	}
	return header
}

// newDeflater returns a function that appends one zlib stream to out. Writing to a buffer cannot fail.
func newDeflater(out *bytes.Buffer, level int) func(parts ...[]byte) {
	writer, _ := zlib.NewWriterLevel(out, level)
	return func(parts ...[]byte) {
		writer.Reset(out)
		for _, part := range parts {
			_, _ = writer.Write(part)
		}
		_ = writer.Close()
	}
}
