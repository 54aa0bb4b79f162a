// Package mutagatecalls records the calls that the tests make into a package, and makes other calls by reflection.
// It is added to the user's module in the build's overlay only, and so has to compile under any `go` line.
package mutagatecalls

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	mostItems = 30
	deepest   = 4
)

var (
	errorType  = reflect.TypeOf((*error)(nil)).Elem()
	readerType = reflect.TypeOf((*io.Reader)(nil)).Elem()
	timeType   = reflect.TypeOf(time.Time{})
)

// A value is an argument. search/scripts.py has the same types.
type value struct {
	Type     string  `json:"type"` // Literal, Result or Composite
	JSON     string  `json:"json,omitempty"`
	Call     int     `json:"call"`
	Index    int     `json:"index"`
	Template string  `json:"template"`
	Parts    []value `json:"parts,omitempty"`
}

type argument struct {
	Name  string `json:"name"`
	Value value  `json:"value"`
}

type call struct {
	Function  string     `json:"function"`
	Arguments []argument `json:"arguments"`
	Variables []string   `json:"variables,omitempty"` // the names of its results
}

// A refusal is the panic with which a value that has no literal ends the work on its call.
type refusal string

func attempt(work func()) (problem string) {
	defer func() {
		if recovered := recover(); recovered != nil {
			reason, isRefusal := recovered.(refusal)
			if !isRefusal {
				panic(recovered)
			}
			problem = string(reason)
		}
	}()
	work()
	return ""
}

func require(condition bool) {
	if !condition {
		panic(refusal("an argument does not fit its type"))
	}
}

func isBytes(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8
}

func isAny(t reflect.Type) bool {
	return t.Kind() == reflect.Interface && t.NumMethod() == 0
}

func literalOf(v reflect.Value) value {
	text, _ := json.Marshal(encode(v, 0))
	return value{Type: "Literal", JSON: string(text)}
}

// encode gives the plain data for a value. A float keeps its point, so that it is varied as one.
func encode(v reflect.Value, depth int) interface{} {
	require(depth <= deepest)
	switch {
	case v.Type() == timeType:
		return v.Interface().(time.Time).Unix()
	case v.Type() == readerType:
		return textOfReader(v.Interface())
	case isBytes(v.Type()):
		return validText(string(v.Bytes()))
	case v.CanInt():
		return v.Int()
	case v.CanUint():
		return v.Uint()
	case v.CanFloat():
		return json.Number(floatText(v.Float(), v.Type().Bits()))
	}
	switch v.Kind() {
	case reflect.Bool:
		return v.Bool()
	case reflect.String:
		return validText(v.String())
	case reflect.Interface:
		require(isAny(v.Type()) && !v.IsNil() && isPlain(v.Elem().Type()))
		return encode(v.Elem(), depth)
	case reflect.Slice:
		require(v.Len() <= mostItems)
		items := []interface{}{}
		for i := 0; i < v.Len(); i++ {
			items = append(items, encode(v.Index(i), depth+1))
		}
		return items
	case reflect.Map:
		require(v.Type().Key().Kind() == reflect.String && v.Len() <= mostItems)
		fields := map[string]interface{}{}
		for _, key := range v.MapKeys() {
			fields[validText(key.String())] = encode(v.MapIndex(key), depth+1)
		}
		return fields
	}
	require(v.Kind() == reflect.Struct)
	return encodeStruct(v, depth)
}

// A field that cannot be written has to be zero.
func encodeStruct(v reflect.Value, depth int) interface{} {
	fields := map[string]interface{}{}
	for i := 0; i < v.NumField(); i++ {
		field := v.Type().Field(i)
		if !field.IsExported() || field.Type == timeType && v.Field(i).IsZero() ||
			attempt(func() { fields[field.Name] = encode(v.Field(i), depth+1) }) != "" {
			require(v.Field(i).IsZero())
		}
	}
	return fields
}

// isPlain says whether a constant has this type by default, as one that is passed as `any` does.
func isPlain(t reflect.Type) bool {
	return t == reflect.TypeOf("") || t == reflect.TypeOf(0) || t == reflect.TypeOf(0.0) || t == reflect.TypeOf(true)
}

func validText(text string) string {
	require(utf8.ValidString(text) && len(text) <= 1000)
	return text
}

func floatText(number float64, bits int) string {
	require(!math.IsNaN(number) && !math.IsInf(number, 0))
	text := strconv.FormatFloat(number, 'g', -1, bits)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text
}

// textOfReader reads from a copy, since the test still needs the reader.
func textOfReader(reader interface{}) string {
	var rest bytes.Buffer
	switch reader := reader.(type) {
	case *strings.Reader:
		copied := *reader
		rest.ReadFrom(&copied)
	case *bytes.Reader:
		copied := *reader
		rest.ReadFrom(&copied)
	case *bytes.Buffer:
		rest.Write(reader.Bytes())
	default:
		require(false)
	}
	return validText(rest.String())
}

func decodeJSON(text string, t reflect.Type) reflect.Value {
	var data interface{}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require(decoder.Decode(&data) == nil)
	return decode(data, t)
}

func decode(data interface{}, t reflect.Type) reflect.Value {
	v := reflect.New(t).Elem()
	switch data := data.(type) {
	case bool:
		setConverted(v, data)
	case string:
		if t == readerType {
			v.Set(reflect.ValueOf(strings.NewReader(data)))
		} else {
			require(t.Kind() == reflect.String || isBytes(t) || isAny(t))
			setConverted(v, data)
		}
	case json.Number:
		setNumber(v, data)
	case []interface{}:
		require(t.Kind() == reflect.Slice)
		for _, item := range data {
			v.Set(reflect.Append(v, decode(item, t.Elem())))
		}
	case map[string]interface{}:
		setFields(v, data)
	default:
		require(false)
	}
	return v
}

func setConverted(v reflect.Value, data interface{}) {
	require(reflect.TypeOf(data).ConvertibleTo(v.Type()))
	v.Set(reflect.ValueOf(data).Convert(v.Type()))
}

func setNumber(v reflect.Value, number json.Number) {
	whole, wholeError := strconv.ParseInt(string(number), 10, 64)
	natural, naturalError := strconv.ParseUint(string(number), 10, 64)
	fraction, _ := number.Float64()
	switch {
	case v.Type() == timeType:
		require(wholeError == nil)
		v.Set(reflect.ValueOf(time.Unix(whole, 0).UTC()))
	case v.CanInt():
		require(wholeError == nil && !v.OverflowInt(whole))
		v.SetInt(whole)
	case v.CanUint():
		require(naturalError == nil && !v.OverflowUint(natural))
		v.SetUint(natural)
	case isAny(v.Type()) && wholeError == nil:
		setConverted(v, int(whole))
	default:
		require(isAny(v.Type()) || v.CanFloat() && !v.OverflowFloat(fraction))
		setConverted(v, fraction+0) // a constant cannot be negative zero
	}
}

func setFields(v reflect.Value, data map[string]interface{}) {
	if v.Kind() == reflect.Map {
		require(v.Type().Key().Kind() == reflect.String)
		v.Set(reflect.MakeMap(v.Type()))
		for key, item := range data {
			v.SetMapIndex(decode(key, v.Type().Key()), decode(item, v.Type().Elem()))
		}
		return
	}
	require(v.Kind() == reflect.Struct)
	for name, item := range data {
		field, exists := v.Type().FieldByName(name)
		require(exists && field.IsExported() && len(field.Index) == 1)
		if decoded := decode(item, field.Type); !isEmpty(decoded) {
			v.Field(field.Index[0]).Set(decoded)
		}
	}
}

func isEmpty(v reflect.Value) bool {
	return v.IsZero() || v.Kind() == reflect.Map && v.Len() == 0
}

// samplesOf gives plain data that a type suggests. A struct has all its fields, so that each can be varied.
func samplesOf(t reflect.Type, depth int) []interface{} {
	zero := reflect.Zero(t)
	switch {
	case depth >= deepest:
		return nil
	case t == timeType:
		return []interface{}{1700000000}
	case t == readerType || isBytes(t) || t.Kind() == reflect.String:
		return []interface{}{"", "a"}
	case zero.CanInt() || zero.CanUint():
		return []interface{}{0, 1, 2}
	case zero.CanFloat():
		return []interface{}{json.Number("0.0"), json.Number("1.5")}
	case t.Kind() == reflect.Bool:
		return []interface{}{false, true}
	case isAny(t):
		return []interface{}{"a", 1}
	case t.Kind() == reflect.Struct:
		return samplesOfStruct(t, depth)
	case t.Kind() != reflect.Slice && (t.Kind() != reflect.Map || t.Key().Kind() != reflect.String):
		return nil
	}
	var samples []interface{}
	for _, item := range samplesOf(t.Elem(), depth+1) {
		if t.Kind() == reflect.Map {
			samples = append(samples, map[string]interface{}{"a": item})
		} else {
			samples = append(samples, []interface{}{item})
		}
	}
	return samples
}

func samplesOfStruct(t reflect.Type, depth int) []interface{} {
	fields := map[string]interface{}{}
	for i := 0; i < t.NumField(); i++ {
		if field := t.Field(i); field.IsExported() {
			if samples := samplesOf(field.Type, depth+1); samples != nil {
				fields[field.Name] = samples[0]
			}
		}
	}
	if len(fields) == 0 && depth > 0 {
		return nil
	}
	return []interface{}{fields}
}
