package mutagatecalls

import (
	"errors"
	"fmt"
	"go/token"
	"reflect"
	"sort"
	"strconv"
	"strings"
)

const (
	deepestProbe = 2
	mostObjects  = 3
)

// search/caller.py has these two types as well.
type fact struct {
	Probe     string `json:"probe"`
	Value     string `json:"value"`
	Type      string `json:"type"`
	IsWording bool   `json:"is_wording"`
}

type outcome struct {
	Facts     []fact `json:"facts,omitempty"`
	Reached   []int  `json:"reached,omitempty"`
	Work      int64  `json:"work"`
	Problem   string `json:"problem"`
	IsStopped bool   `json:"is_stopped"`
}

// An execution is one run of a script.
type execution struct {
	Port
	speller speller
	script  []call
	results [][]reflect.Value // for each call. They can be addressed, as variables can
	facts   []fact
}

func (p Port) run(script []call) (ran outcome) {
	e := &execution{Port: p, speller: speller{p.Path, map[string]string{}}, script: script}
	p.Reset()
	defer func() {
		if recovered := recover(); recovered != nil {
			ran.Problem, ran.Facts = "it panics", []fact{{Probe: "error", Value: "a panic"}}
			ran.IsStopped = strings.HasPrefix(fmt.Sprint(recovered), "mutagate: endless")
		}
		sites, hits := p.Reached()
		for site, isReached := range sites {
			if isReached {
				ran.Reached = append(ran.Reached, site)
			}
		}
		ran.Work = 100 + hits/10
	}()
	ran.Problem = attempt(func() {
		p.spell(script) // a call that cannot be written down is of no use
		e.callAll()
		e.observe()
	})
	ran.Facts = e.facts
	return ran
}

func (e *execution) callAll() {
	for number, c := range e.script {
		var variables []reflect.Value
		for _, result := range e.invoke(c) {
			if result.Type() == errorType && !result.IsNil() && number < len(e.script)-1 {
				panic(refusal("it fails before its last call"))
			}
			variable := reflect.New(result.Type()).Elem()
			variable.Set(result)
			variables = append(variables, variable)
		}
		e.results = append(e.results, variables)
	}
}

func (e *execution) invoke(c call) []reflect.Value {
	function := reflect.ValueOf(e.Functions[c.Function])
	t := function.Type()
	var arguments []reflect.Value
	for position, given := range c.Arguments {
		v := given.Value
		if position == 0 && v.Type == "Result" && strings.Contains(c.Function, ".") {
			arguments = append(arguments, e.receiver(e.results[v.Call][v.Index], t.In(0), c.Function))
			continue
		}
		if t.IsVariadic() && position == t.NumIn()-1 && v.Type == "Result" {
			v = value{Type: "Composite", Parts: []value{v}}
		}
		arguments = append(arguments, e.build(v, t.In(position)))
	}
	if t.IsVariadic() && len(arguments) == t.NumIn() {
		return function.CallSlice(arguments)
	}
	return function.Call(arguments)
}

// receiver looks inside an interface, if that has the method.
func (e *execution) receiver(variable reflect.Value, t reflect.Type, key string) reflect.Value {
	if variable.Kind() == reflect.Interface {
		_, hasMethod := variable.Type().MethodByName(key[strings.Index(key, ".")+1:])
		require(hasMethod && !variable.IsNil())
		variable = variable.Elem()
	}
	return adapted(variable, t)
}

func (e *execution) build(v value, t reflect.Type) reflect.Value {
	switch v.Type {
	case "Literal":
		return decodeJSON(v.JSON, t)
	case "Result":
		return adapted(e.results[v.Call][v.Index], t)
	}
	list := reflect.MakeSlice(t, 0, len(v.Parts))
	for _, part := range v.Parts {
		list = reflect.Append(list, e.build(part, t.Elem()))
	}
	return list
}

func adapted(variable reflect.Value, t reflect.Type) reflect.Value {
	if variable.Type().AssignableTo(t) {
		return variable
	}
	if variable.Type() == reflect.PtrTo(t) {
		return variable.Elem()
	}
	require(variable.CanAddr() && variable.Addr().Type().AssignableTo(t))
	return variable.Addr()
}

// observe notes facts about the last call's results, and about the objects that it was given.
func (e *execution) observe() {
	last, results := e.script[len(e.script)-1], e.results[len(e.script)-1]
	e.facts = []fact{{Probe: "error"}}
	for index, result := range results {
		if result.Type() == errorType {
			e.note(last.Variables[index]+" != nil", !result.IsNil())
			if !result.IsNil() {
				e.observeError(last.Variables[index], result.Interface().(error))
				return // the other results then mean nothing
			}
		}
	}
	for index, result := range results {
		if result.Type() != errorType {
			e.observeValue(last.Variables[index], result, 0)
		}
	}
	for _, given := range last.Arguments {
		if v := given.Value; v.Type == "Result" {
			e.observeValue(e.script[v.Call].Variables[v.Index], e.results[v.Call][v.Index], 1)
		}
	}
}

func (e *execution) observeError(name string, err error) {
	var sentinels []string
	for sentinel, variable := range e.Errors {
		if target, isError := variable.(error); isError && errors.Is(err, target) {
			sentinels = append(sentinels, sentinel)
		}
	}
	sort.Strings(sentinels)
	for _, sentinel := range sentinels {
		e.note(fmt.Sprintf("errors.Is(%s, %s)", name, sentinel), true)
	}
	e.note(fmt.Sprintf("errors.Unwrap(%s) != nil", name), errors.Unwrap(err) != nil)
	e.facts = append(e.facts, fact{name + ".Error()", strconv.QuoteToASCII(err.Error()), "string", true})
}

func (e *execution) note(probe string, holds bool) {
	e.facts = append(e.facts, fact{Probe: probe, Value: strconv.FormatBool(holds), Type: "bool"})
}

func (e *execution) observeValue(probe string, v reflect.Value, depth int) {
	if v.Type() != readerType && attempt(func() { e.observeLiteral(probe, v) }) == "" || depth > deepestProbe {
		return
	}
	switch v.Kind() {
	case reflect.Ptr, reflect.Interface, reflect.Func:
		if e.note(probe+" != nil", !v.IsNil()); v.IsNil() {
			return
		}
	case reflect.Slice, reflect.Array, reflect.Map:
		e.observeLiteral("len("+probe+")", reflect.ValueOf(v.Len()))
		for i := 0; i < v.Len() && i < mostObjects && v.Kind() != reflect.Map; i++ {
			e.observeValue(fmt.Sprintf("%s[%d]", probe, i), v.Index(i), depth+1)
		}
	}
	e.observeGetters(probe, v)
	if inner := reflect.Indirect(v); inner.Kind() == reflect.Struct {
		for i := 0; i < inner.NumField(); i++ {
			if field := inner.Type().Field(i); field.IsExported() {
				e.observeValue(probe+"."+field.Name, inner.Field(i), depth+1)
			}
		}
	} else if v.Kind() == reflect.Ptr && inner.Kind() != reflect.Ptr {
		attempt(func() { e.observeLiteral("*"+probe, inner) })
	}
}

// A type of another package would need an import, which only arguments are given.
func (e *execution) observeLiteral(probe string, v reflect.Value) {
	s := speller{e.Path, map[string]string{}}
	name, text := s.typeName(v.Type()), s.literal(v, 0)
	delete(s.imports, "time")
	require(len(s.imports) == 0)
	e.facts = append(e.facts, fact{Probe: probe, Value: text, Type: name})
}

func (e *execution) observeGetters(probe string, v reflect.Value) {
	owner := v
	if v.Kind() == reflect.Interface {
		owner = v.Elem()
	}
	if owner = reflect.Indirect(owner); !owner.IsValid() {
		return
	}
	path := owner.Type().PkgPath()
	isOwn, isStandard := path == e.Path, path == "time" || path == "math/big" || path == "net/url" || path == "bytes"
	for i := 0; i < v.NumMethod(); i++ {
		name, method := v.Type().Method(i).Name, v.Method(i)
		isAllowed := isStandard && name == "String" || isOwn && e.Getters[owner.Type().Name()+"."+name]
		if isAllowed && token.IsExported(name) && method.Type().NumIn() == 0 && method.Type().NumOut() == 1 {
			e.observeGetter(probe+"."+name+"()", method)
		}
	}
}

// A getter that panics is one that a test cannot use.
func (e *execution) observeGetter(probe string, method reflect.Value) {
	defer func() { recover() }()
	if result := method.Type().Out(0); result.Kind() <= reflect.Float64 || result.Kind() == reflect.String || result.Kind() == reflect.Slice {
		e.observeLiteral(probe, method.Call(nil)[0])
	}
}
