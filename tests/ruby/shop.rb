# frozen_string_literal: true

# Uses every mark and every kind of wait, in threads and a forked worker. Prints how many orders it took.
require "cork"
require "digest/sha2"

# Each method is one thing that a test looks for.
class Shop
  def initialize
    @lock = Mutex.new
    @orders = Queue.new
    @done = Queue.new
  end

  def price = 20_000.times { |step| step * step }
  def sign = Digest::SHA256.digest("x" * 200_000)
  def rest = sleep(0.001)
  def hold = @lock.synchronize { sleep(0.002) }
  def litter = Array.new(3000) { |index| "item #{index}" }

  def serve
    @done << hold while @orders.pop
  end

  # For longer than a few turns at the GVL, so that each thread must wait for it.
  def compete
    deadline = Time.now + 0.4
    Array.new(2) { Thread.new { price while Time.now < deadline } }.each(&:join)
  end

  def take_order
    @orders << true
    Cork.scope("work") { [price, sign, litter] }
    rest
    hold
    @done.pop
  end
end

shop = Shop.new
Thread.new { shop.serve }
worker = fork { shop.compete }
ObjectSpace.define_finalizer(Object.new, proc { 3_000_000.times { |step| step * step } })
Cork.event("open")
steps = Enumerator.new { |out| loop { out << 1 } }
orders = 0
deadline = Time.now + Float(ARGV[0])
while Time.now < deadline
  Cork.latency("order") { shop.take_order }
  Cork.progress("orders", steps.next)
  orders += 1
end
Process.wait(worker)
puts orders
