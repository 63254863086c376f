package console

import (
	"reflect"

	"curator/internal/secrets"
	"curator/internal/text"
)

// masked returns a deep copy of value with keys masked in every exported string, so that no view can forget one.
// Text must not be cut or split before it is masked: use [excerpt].
func masked[T any](value T) T {
	mask(reflect.ValueOf(&value).Elem())
	return value
}

// mask copies whatever v points to before changing it, since views share cached data.
func mask(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(secrets.Mask(v.String()))
	case reflect.Struct:
		for i := range v.NumField() {
			// An embedded struct of an unexported type cannot be set, but its fields can.
			if field := v.Field(i); field.CanSet() || field.Kind() == reflect.Struct && v.Type().Field(i).Anonymous {
				mask(field)
			}
		}
	case reflect.Slice:
		// JSON then shows an empty list as [], not null.
		clone := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
		reflect.Copy(clone, v)
		for i := range v.Len() {
			mask(clone.Index(i))
		}
		v.Set(clone)
	case reflect.Map:
		clone := reflect.MakeMapWithSize(v.Type(), v.Len())
		for key, value := range v.Seq2() {
			clone.SetMapIndex(maskedCopy(key), maskedCopy(value))
		}
		v.Set(clone)
	case reflect.Pointer:
		if !v.IsNil() {
			v.Set(maskedCopy(v.Elem()).Addr())
		}
	case reflect.Interface:
		if !v.IsNil() {
			v.Set(maskedCopy(v.Elem()))
		}
	}
}

func maskedCopy(v reflect.Value) reflect.Value {
	clone := reflect.New(v.Type()).Elem()
	clone.Set(v)
	mask(clone)
	return clone
}

// excerpt gives the start of s on one line. It masks first, as half a key is no longer recognised.
func excerpt(s string, limit int) string {
	return text.Cut(text.SingleSpaced(secrets.Mask(s)), limit)
}
