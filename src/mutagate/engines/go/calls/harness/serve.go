package mutagatecalls

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"
)

// Port is what the generated test inside the package hands over.
type Port struct {
	Path      string
	Functions map[string]interface{} // a method takes its receiver first
	Getters   map[string]bool        // the methods that may be called to look at a value
	Errors    map[string]interface{} // the package's variables that may be errors
	Reset     func()                 // forgets the sites that were reached
	Reached   func() ([]bool, int64) // with the number of hits
}

type request struct {
	Op      string // describe, run or spell
	Scripts [][]call
}

type parameter struct {
	Type       string  `json:"type"`
	Samples    []value `json:"samples"`
	IsVariadic bool    `json:"is_variadic"`
}

type signature struct {
	Key        string      `json:"key"`
	Parameters []parameter `json:"parameters"`
	Makes      [][]string  `json:"makes"`
}

type spelledArgument struct {
	Code string `json:"code"`
	Type string `json:"type"` // only of a literal
}

type spelledScript struct {
	Calls   [][]spelledArgument `json:"calls"`
	Imports map[string]string   `json:"imports"`
}

// Serve writes each answer as a line at once, so that a call which ends the process takes no other with it.
func Serve(port Port, requestFile, answerFile string) error {
	var asked request
	content, err := os.ReadFile(requestFile)
	if err == nil {
		err = json.Unmarshal(content, &asked)
	}
	if err != nil {
		return err
	}
	output, err := os.Create(answerFile)
	if err != nil {
		return err
	}
	os.Clearenv() // so that no test pins a value of this machine, or a secret
	answers := json.NewEncoder(output)
	if asked.Op == "describe" {
		for key := range port.Functions {
			answers.Encode(port.describe(key))
		}
	}
	for _, script := range asked.Scripts {
		if asked.Op == "spell" {
			answers.Encode(port.spell(script))
		} else {
			answers.Encode(port.run(script))
		}
	}
	return output.Close()
}

func (p Port) describe(key string) signature {
	t := reflect.TypeOf(p.Functions[key])
	described := signature{key, []parameter{}, [][]string{}}
	for i := 0; i < t.NumIn(); i++ {
		in := parameter{keyOf(t.In(i)), []value{}, t.IsVariadic() && i == t.NumIn()-1}
		if in.IsVariadic {
			in.Type = keyOf(t.In(i).Elem())
		}
		if t.In(i) == errorType || strings.HasPrefix(key, "&") {
			in.Type = ""
		}
		for _, sample := range samplesOf(t.In(i), 0) {
			text, _ := json.Marshal(sample)
			in.Samples = append(in.Samples, value{Type: "Literal", JSON: string(text)})
		}
		described.Parameters = append(described.Parameters, in)
	}
	for i := 0; i < t.NumOut(); i++ {
		described.Makes = append(described.Makes, p.passableAs(t.Out(i)))
	}
	return described
}

// passableAs lists a type and the interfaces among the package's parameters that it implements.
func (p Port) passableAs(t reflect.Type) []string {
	if keyOf(t) == "" {
		return []string{}
	}
	keys := []string{keyOf(t)}
	for _, function := range p.Functions {
		for i := 0; i < reflect.TypeOf(function).NumIn(); i++ {
			in := reflect.TypeOf(function).In(i)
			if in.Kind() == reflect.Interface && keyOf(in) != "" && in != errorType && t.Implements(in) {
				keys = append(keys, keyOf(in))
			}
		}
	}
	return keys
}

func (p Port) spell(script []call) spelledScript {
	s := speller{p.Path, map[string]string{}}
	spelled := spelledScript{Imports: s.imports}
	for _, c := range script {
		t := reflect.TypeOf(p.Functions[c.Function])
		arguments := []spelledArgument{}
		for position, given := range c.Arguments {
			isVariadic := t.IsVariadic() && position == t.NumIn()-1
			arguments = append(arguments, p.spellValue(s, script, given.Value, t.In(position), isVariadic))
		}
		spelled.Calls = append(spelled.Calls, arguments)
	}
	return spelled
}

func (p Port) spellValue(s speller, script []call, v value, t reflect.Type, isVariadic bool) spelledArgument {
	switch v.Type {
	case "Literal":
		return spelledArgument{s.literal(decodeJSON(v.JSON, t), 0), s.typeName(t)}
	case "Result":
		name, made := script[v.Call].Variables[v.Index], reflect.TypeOf(p.Functions[script[v.Call].Function]).Out(v.Index)
		if isVariadic {
			t = t.Elem()
		}
		if made == reflect.PtrTo(t) {
			return spelledArgument{Code: "*" + name}
		} else if !made.AssignableTo(t) && reflect.PtrTo(made).AssignableTo(t) {
			return spelledArgument{Code: "&" + name}
		}
		return spelledArgument{Code: name}
	}
	var parts []string
	for _, part := range v.Parts {
		parts = append(parts, p.spellValue(s, script, part, t.Elem(), false).Code)
	}
	if isVariadic {
		return spelledArgument{Code: strings.Join(parts, ", ")}
	}
	return spelledArgument{Code: s.typeName(t) + "{" + strings.Join(parts, ", ") + "}"}
}
