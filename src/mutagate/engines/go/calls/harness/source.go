package mutagatecalls

import (
	"fmt"
	"go/token"
	"reflect"
	"sort"
	"strconv"
	"strings"
	"time"
)

// A speller writes types and values as a test inside the package would, and notes the imports that this needs.
type speller struct {
	packagePath string
	imports     map[string]string // the path for each name
}

func (s speller) typeName(t reflect.Type) string {
	switch {
	case t.Name() != "" && (t.PkgPath() == "" || t.PkgPath() == s.packagePath):
		require(!strings.Contains(t.Name(), "["))
		return t.Name()
	case t.Name() != "":
		require(token.IsExported(t.Name()) && !strings.Contains(t.Name(), "["))
		s.imports[strings.Split(t.String(), ".")[0]] = t.PkgPath()
		return t.String()
	case t.Kind() == reflect.Slice && t.Elem() == reflect.TypeOf(byte(0)):
		return "[]byte"
	case t.Kind() == reflect.Slice:
		return "[]" + s.typeName(t.Elem())
	case t.Kind() == reflect.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), s.typeName(t.Elem()))
	case t.Kind() == reflect.Map:
		return fmt.Sprintf("map[%s]%s", s.typeName(t.Key()), s.typeName(t.Elem()))
	case t.Kind() == reflect.Ptr:
		return "*" + s.typeName(t.Elem())
	}
	require(isAny(t))
	return "interface{}"
}

// literal refuses a value that it cannot write exactly.
func (s speller) literal(v reflect.Value, depth int) string {
	require(depth <= deepest)
	switch {
	case v.Type() == timeType:
		moment := v.Interface().(time.Time)
		require(moment == time.Unix(moment.Unix(), 0).UTC())
		return fmt.Sprintf("time.Unix(%d, 0).UTC()", moment.Unix())
	case v.Type() == readerType && depth == 0:
		return fmt.Sprintf("strings.NewReader(%s)", strconv.QuoteToASCII(textOfReader(v.Interface())))
	case v.CanInt():
		return strconv.FormatInt(v.Int(), 10)
	case v.CanUint():
		return strconv.FormatUint(v.Uint(), 10)
	case v.CanFloat():
		return floatText(v.Float()+0, v.Type().Bits())
	}
	switch v.Kind() {
	case reflect.Bool:
		return strconv.FormatBool(v.Bool())
	case reflect.String:
		require(v.Len() <= 1000)
		return strconv.QuoteToASCII(v.String())
	case reflect.Interface, reflect.Slice, reflect.Map:
		if v.IsNil() {
			return "nil"
		}
	}
	if v.Kind() == reflect.Interface {
		require(isAny(v.Type()) && (isPlain(v.Elem().Type()) || v.Elem().Kind() == reflect.Slice || v.Elem().Kind() == reflect.Map))
		require(v.Elem().Kind() != reflect.Slice && v.Elem().Kind() != reflect.Map || !v.Elem().IsNil())
		return s.literal(v.Elem(), depth+1)
	}
	if isBytes(v.Type()) {
		require(v.Len() <= 1000)
		return fmt.Sprintf("%s(%s)", s.typeName(v.Type()), strconv.QuoteToASCII(string(v.Bytes())))
	}
	return fmt.Sprintf("%s{%s}", s.typeName(v.Type()), strings.Join(s.elements(v, depth+1), ", "))
}

func (s speller) elements(v reflect.Value, depth int) []string {
	var elements []string
	switch v.Kind() {
	case reflect.Slice, reflect.Array:
		require(v.Len() <= mostItems)
		for i := 0; i < v.Len(); i++ {
			elements = append(elements, s.literal(v.Index(i), depth))
		}
	case reflect.Map:
		require(v.Len() <= mostItems)
		for _, key := range v.MapKeys() {
			elements = append(elements, s.literal(key, depth)+": "+s.literal(v.MapIndex(key), depth))
		}
		sort.Strings(elements)
	default:
		require(v.Kind() == reflect.Struct)
		for i := 0; i < v.NumField(); i++ {
			if field := v.Type().Field(i); !v.Field(i).IsZero() {
				require(field.IsExported())
				elements = append(elements, field.Name+": "+s.literal(v.Field(i), depth))
			}
		}
	}
	return elements
}

// keyOf names a type that is passed as an object, and not as a literal. A pointer has the name of what it points to.
func keyOf(t reflect.Type) string {
	if t.Kind() == reflect.Ptr {
		t = t.Elem()
	}
	if t.PkgPath() == "" && t != errorType {
		return ""
	}
	return t.String()
}
