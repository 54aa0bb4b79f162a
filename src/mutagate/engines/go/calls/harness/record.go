package mutagatecalls

import (
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"runtime"
	"strconv"
	"strings"
	"sync"
)

const (
	mostCalls            = 40000
	mostCallsOfAFunction = 3000
)

type recordedCall struct {
	Call   call       `json:"call"`
	Made   [][]string `json:"made"`
	Failed bool       `json:"failed"`
}

type recorder struct {
	sync.Mutex
	output  *os.File
	count   int
	calls   map[string]int   // by function
	results map[string]value // by identity
	kept    []interface{}    // so that no address is used twice
}

var recording = recorder{calls: map[string]int{}, results: map[string]value{}}

// Enter is given pointers to the arguments, and what it returns is given pointers to the results.
func Enter(output, function string, arguments ...interface{}) func(results ...interface{}) {
	_, file, _, _ := runtime.Caller(2)
	ignore := func(...interface{}) {}
	if !strings.HasSuffix(file, "_test.go") {
		return ignore
	}
	r := &recording
	r.Lock()
	defer r.Unlock()
	if r.output == nil {
		r.output, _ = os.OpenFile(output, os.O_WRONLY|os.O_APPEND, 0)
	}
	if r.calls[function]++; r.count >= mostCalls || r.calls[function] > mostCallsOfAFunction {
		return ignore
	}
	made := call{Function: function, Arguments: []argument{}}
	if attempt(func() {
		for position, pointer := range arguments {
			made.Arguments = append(made.Arguments, argument{strconv.Itoa(position), r.valueOf(reflect.ValueOf(pointer).Elem())})
		}
	}) != "" {
		return ignore
	}
	return func(results ...interface{}) {
		r.Lock()
		defer r.Unlock()
		var values []reflect.Value
		for _, pointer := range results {
			values = append(values, reflect.ValueOf(pointer).Elem())
		}
		r.write(made, values)
	}
}

func (r *recorder) valueOf(v reflect.Value) value {
	if known, isKnown := r.results[identityOf(v)]; isKnown {
		return known
	}
	var plain value
	if attempt(func() { plain = literalOf(v) }) == "" {
		return plain
	}
	if v.Kind() == reflect.Slice {
		require(v.Len() <= mostItems)
		list := value{Type: "Composite"}
		for i := 0; i < v.Len(); i++ {
			list.Parts = append(list.Parts, r.valueOf(v.Index(i)))
		}
		return list
	}
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	require(v.Kind() == reflect.Ptr && !v.IsNil() && v.Type().Elem().Name() != "")
	// As in `&Options{...}`, which the search has as a function of its own.
	r.write(call{Function: "&" + v.Type().Elem().Name(), Arguments: []argument{{"0", literalOf(v.Elem())}}}, []reflect.Value{v})
	return r.results[identityOf(v)]
}

func (r *recorder) write(made call, results []reflect.Value) {
	recorded := recordedCall{Call: made, Made: [][]string{}}
	for index, v := range results {
		recorded.Failed = recorded.Failed || v.Type() == errorType && !v.IsNil()
		if v.Kind() == reflect.Interface && !v.IsNil() {
			v = v.Elem()
		}
		recorded.Made = append(recorded.Made, []string{})
		if key := keyOf(v.Type()); key != "" && !v.Type().Implements(errorType) {
			recorded.Made[index] = []string{key}
			r.remember(v, value{Type: "Result", Call: r.count, Index: index})
		}
	}
	line, _ := json.Marshal(recorded)
	r.output.Write(append(line, '\n'))
	r.count++
}

// A method with a value receiver is given a copy, which is known by its content.
func (r *recorder) remember(v reflect.Value, result value) {
	r.kept = append(r.kept, v.Interface())
	if _, isKnown := r.results[identityOf(v)]; !isKnown || v.Kind() != reflect.Ptr {
		r.results[identityOf(v)] = result
	}
	if v.Kind() == reflect.Ptr && !v.IsNil() {
		r.results[identityOf(v.Elem())] = result
	}
	delete(r.results, "")
}

// identityOf is empty for a value that is better given as a literal.
func identityOf(v reflect.Value) string {
	switch v.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			return identityOf(v.Elem())
		}
	case reflect.Ptr, reflect.Func:
		return fmt.Sprintf("%s %x", v.Type(), v.Pointer())
	case reflect.Struct, reflect.Array:
		if v.Type() != timeType {
			return shallowText(v)
		}
	}
	return ""
}

// shallowText follows no pointer and reads no map, since another goroutine may be writing there.
func shallowText(v reflect.Value) string {
	parts := []string{v.Type().String()}
	switch v.Kind() {
	case reflect.Struct:
		for i := 0; i < v.NumField(); i++ {
			parts = append(parts, shallowText(v.Field(i)))
		}
	case reflect.Array:
		for i := 0; i < v.Len() && i < mostItems; i++ {
			parts = append(parts, shallowText(v.Index(i)))
		}
	case reflect.Ptr, reflect.Func, reflect.Map, reflect.Slice, reflect.Chan, reflect.UnsafePointer:
		parts = append(parts, strconv.FormatUint(uint64(v.Pointer()), 16))
	case reflect.Interface:
		if !v.IsNil() {
			parts = append(parts, shallowText(v.Elem()))
		}
	default:
		parts = append(parts, fmt.Sprintf("%#v", v))
	}
	return "(" + strings.Join(parts, " ") + ")"
}
