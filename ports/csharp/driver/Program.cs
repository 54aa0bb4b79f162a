// This port's parity driver. It has no package references, so it builds with no NuGet feed.
using System.Net;
using System.Net.Sockets;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Text.Json.Serialization;
using Turnstile;

var wire = new JsonSerializerOptions
{
    PropertyNamingPolicy = JsonNamingPolicy.SnakeCaseLower,
    DefaultIgnoreCondition = JsonIgnoreCondition.WhenWritingNull,
};

while (Console.ReadLine() is { } line)
{
    var message = JsonNode.Parse(line)!;
    object? result = (string?)message["op"] switch
    {
        "hello" => new { Protocol = 1, Capabilities = new[] { "corpus", "client", "server" } },
        "decide" => Decide(message["input"]!),
        "serve" => Serve(message["config"]!),
        "call" => Call((int)message["port"]!, message["request"]!),
        var op => throw new InvalidOperationException($"unknown op {op}"),
    };
    Console.WriteLine(JsonSerializer.Serialize(new { Result = result }, wire));
}

static Channel Open(JsonNode config) => new(
    config["users"]!.AsObject().ToDictionary(user => user.Key, user => (string)user.Value!),
    new TokenBucket((long)config["burst"]!, (long)config["interval"]!, (long)config["now"]!),
    new Lease((long)config["max_ttl"]!));

static Reply Handle(Channel channel, JsonNode request) => channel.Handle(
    (string)request["op"]!, (string?)request["token"] ?? "", (long?)request["ttl"] ?? 0, (long?)request["now"] ?? 0);

static object Decide(JsonNode input)
{
    try
    {
        var channel = Open(input);
        return input["requests"]!.AsArray().Select(request => Handle(channel, request!)).ToList();
    }
    catch (ArgumentException error)
    {
        return new { Refused = error.Message };
    }
}

object Serve(JsonNode config)
{
    var channel = Open(config);
    var listener = new TcpListener(IPAddress.Loopback, 0);
    listener.Start();
    Task.Run(() =>
    {
        while (true)
        {
            using var client = listener.AcceptTcpClient();
            Send(client, JsonSerializer.Serialize(Handle(channel, Receive(client)), wire));
        }
    });
    return new { ((IPEndPoint)listener.LocalEndpoint).Port };
}

static JsonNode Call(int port, JsonNode request)
{
    using var client = new TcpClient();
    client.Connect(IPAddress.Loopback, port);
    Send(client, request.ToJsonString());
    return Receive(client);
}

static void Send(TcpClient client, string json) => client.GetStream().Write(System.Text.Encoding.UTF8.GetBytes(json + "\n"));

static JsonNode Receive(TcpClient client) => JsonNode.Parse(new StreamReader(client.GetStream()).ReadLine()!)!;
