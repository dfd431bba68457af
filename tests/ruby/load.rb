# frozen_string_literal: true

# load.rb SECONDS: starts puma on loopback, keeps four requests in flight, and prints how many were answered.
require "socket"

port = TCPServer.open("127.0.0.1", 0) { |server| server.addr[1] }
puma = spawn("puma", "-s", "-w", "2", "-t", "2:2", "-b", "tcp://127.0.0.1:#{port}",
             File.join(__dir__, "config.ru"))
ask = lambda {
  TCPSocket.open("127.0.0.1", port) do |socket|
    socket.write("GET / HTTP/1.0\r\n\r\n") && socket.read
  end
}
answered = begin
  sleep(0.1)
  ask.call ? 1 : 0
rescue Errno::ECONNREFUSED
  retry
end
deadline = Time.now + Float(ARGV[0])
clients = Array.new(4) do
  Thread.new { (1..).find { ask.call.include?("200 OK") ? Time.now > deadline : abort("a request failed") } }
end
puts answered + clients.sum(&:value)
Process.kill("TERM", puma)
Process.wait(puma)
