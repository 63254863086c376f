package gitstore

import (
	"crypto/sha1"
	"encoding/hex"
	"fmt"
	"strconv"

	"github.com/go-git/go-git/v5/plumbing"
)

// ID names an object. The zero ID names none.
type ID [sha1.Size]byte

// ParseID reads 40 hex digits.
func ParseID(s string) (ID, error) {
	var id ID
	if len(s) != hex.EncodedLen(len(id)) {
		return id, fmt.Errorf("%q is not an object id", s)
	}
	_, err := hex.Decode(id[:], []byte(s))
	return id, err
}

// BlobID returns the ID that a file with these bytes has.
func BlobID(data []byte) ID { return hashObject(plumbing.BlobObject, data) }

// IsZero reports whether id names no object.
func (id ID) IsZero() bool { return id == ID{} }

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Short returns the first eight hex digits.
func (id ID) Short() string { return hex.EncodeToString(id[:4]) }

// MarshalText spells the zero ID as "".
func (id ID) MarshalText() ([]byte, error) {
	if id.IsZero() {
		return nil, nil
	}
	return hex.AppendEncode(nil, id[:]), nil
}

// UnmarshalText reads what MarshalText wrote.
func (id *ID) UnmarshalText(data []byte) (err error) {
	*id = (ID{})
	if len(data) > 0 {
		*id, err = ParseID(string(data))
	}
	return err
}

func hashObject(kind plumbing.ObjectType, data []byte) ID {
	sum := sha1.New()
	sum.Write(objectHeader(kind, len(data)))
	sum.Write(data)
	return ID(sum.Sum(nil))
}

func objectHeader(kind plumbing.ObjectType, size int) []byte {
	return []byte(kind.String() + " " + strconv.Itoa(size) + "\x00")
}
