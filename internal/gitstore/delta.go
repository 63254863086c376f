package gitstore

import (
	"encoding/binary"
	"slices"
)

// A run makes a new version of the library's top folder for each commit, and they differ in an entry or two.
// Kept whole, they would take time and memory in the square of the library's size, so they are kept as git deltas.
const (
	minDeltaEntries = 32
	maxDeltaDepth   = 30
)

// treeDelta returns the instructions that make encoded, the bytes of entries, out of base.
func treeDelta(base, entries []entry, encoded []byte) []byte {
	delta := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(encodedSize(base))), uint64(len(encoded)))
	for baseAt := 0; len(entries) > 0; {
		shared := 0
		for shared < min(len(base), len(entries)) && base[shared] == entries[shared] {
			shared++
		}
		switch {
		case shared > 0:
			size := encodedSize(base[:shared])
			delta = appendCopy(delta, baseAt, size)
			base, entries, baseAt, encoded = base[shared:], entries[shared:], baseAt+size, encoded[size:]
		case len(base) > 0 && compareEntries(base[0], entries[0]) <= 0:
			base, baseAt = base[1:], baseAt+encodedSize(base[:1])
		default:
			size := encodedSize(entries[:1])
			delta = appendInsert(delta, encoded[:size])
			entries, encoded = entries[1:], encoded[size:]
		}
	}
	return delta
}

func encodedSize(entries []entry) int {
	size := 0
	for i := range entries {
		size += len("40000 \x00") + len(entries[i].name) + len(ID{})
		if entries[i].mode != directory {
			size++
		}
	}
	return size
}

func appendCopy(delta []byte, offset, size int) []byte {
	for size > 0 {
		part := min(size, 0xffff)
		// The opcode says that four bytes of offset and two of size follow.
		delta = binary.LittleEndian.AppendUint32(append(delta, 0x80|0x0f|0x30), uint32(offset))
		delta = binary.LittleEndian.AppendUint16(delta, uint16(part))
		offset, size = offset+part, size-part
	}
	return delta
}

func appendInsert(delta, data []byte) []byte {
	for part := range slices.Chunk(data, 0x7f) {
		delta = append(append(delta, byte(len(part))), part...)
	}
	return delta
}
