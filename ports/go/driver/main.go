// Command driver is this port's parity driver.
package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"

	"turnstile"
)

type request struct {
	Op, Token string
	TTL, Now  int64
}

type config struct {
	Burst, Interval, Now int64
	MaxTTL               int64 `json:"max_ttl"`
	Users                map[string]string
	Requests             []request
}

type message struct {
	Op            string
	Input, Config config
	Port          int
	Request       json.RawMessage
}

func main() {
	in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var m message
		if in.Decode(&m) != nil {
			return
		}
		if result, err := act(m); err != nil {
			out.Encode(map[string]any{"error": err.Error()})
		} else {
			out.Encode(map[string]any{"result": result})
		}
	}
}

func act(m message) (any, error) {
	switch m.Op {
	case "hello":
		return map[string]any{"protocol": 1, "capabilities": []string{"corpus", "client", "server"}}, nil
	case "decide":
		return decide(m.Input), nil
	case "serve":
		return serve(m.Config)
	case "call":
		return call(m.Port, m.Request)
	}
	return nil, fmt.Errorf("unknown op %q", m.Op)
}

func open(c config) (*turnstile.Channel, error) {
	bucket, err := turnstile.NewTokenBucket(c.Burst, c.Interval, c.Now)
	return &turnstile.Channel{UsersByToken: c.Users, Bucket: bucket, Lease: turnstile.NewLease(c.MaxTTL)}, err
}

func decide(c config) any {
	channel, err := open(c)
	if err != nil {
		return map[string]string{"refused": err.Error()}
	}
	replies := []turnstile.Reply{}
	for _, r := range c.Requests {
		replies = append(replies, channel.Handle(r.Op, r.Token, r.TTL, r.Now))
	}
	return replies
}

func serve(c config) (any, error) {
	channel, err := open(c)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			var r request
			if json.NewDecoder(connection).Decode(&r) == nil {
				json.NewEncoder(connection).Encode(channel.Handle(r.Op, r.Token, r.TTL, r.Now))
			}
			connection.Close()
		}
	}()
	return map[string]int{"port": listener.Addr().(*net.TCPAddr).Port}, nil
}

func call(port int, request json.RawMessage) (reply json.RawMessage, err error) {
	connection, err := net.Dial("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return nil, err
	}
	defer connection.Close()
	if err := json.NewEncoder(connection).Encode(request); err != nil {
		return nil, err
	}
	err = json.NewDecoder(connection).Decode(&reply)
	return reply, err
}
