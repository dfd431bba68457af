# frozen_string_literal: true

# Three threads sleep inside one lock, which is the bottleneck, and outside it, which is not.
require_relative "../knob"

lock = Mutex.new
Array.new(3) do
  Thread.new do
    loop do
      lock.synchronize do
        sleep(Knob.scaled(:A, 2000) / 1e6)
      end
      sleep(Knob.scaled(:B, 1000) / 1e6)
      Knob.done
    end
  end
end.each(&:join)
