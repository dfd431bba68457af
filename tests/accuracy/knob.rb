# frozen_string_literal: true

require "cork"

# knob.h, for Ruby: Knob.scaled(:A, amount) is the knob of its line, and Knob.done ends a unit of work.
module Knob
  def self.now = Process.clock_gettime(Process::CLOCK_MONOTONIC)

  START = now
  SECONDS = Float(ARGV.fetch(0, 5))
  CUT_KNOB = ARGV[1]&.to_sym
  PCT = Integer(ARGV.fetch(2, 0))

  # For Integer#pow: a chain of divisions, which runs steadily on a shared core as the interpreter does not.
  STEADY = [(2**61) - 1, (2**61) - 3].freeze

  @slice = 0.2
  @index = 0
  @hundredths = 0
  @visits = Hash.new { |visits, index| visits[index] = [] }

  class << self
    # In seconds, longer for a program that settles slowly, and shorter for one whose speed wanders.
    attr_writer :slice

    # What rounding leaves over is carried to the next call, or a small amount would be cut by too much.
    def scaled(knob, amount)
      return amount unless knob == CUT_KNOB && (@index % 4).between?(1, 2)

      whole, @hundredths = ((amount * (100 - PCT)) + @hundredths).divmod(100)
      whole
    end

    # Slices go plain, cut, cut, plain, and the first fifth of each is left out. A unit of work counts in the
    # slice that it began in, or long ones would more often fall between two.
    def done
      Cork.progress("done")
      time = now - START
      finish if time >= [SECONDS, PCT.zero? ? 0 : 12 * @slice].max
      @visits[@index] << time if PCT.positive? && time > (@index + 0.2) * @slice
      @index = time.div(@slice)
    end

    private

    def finish
      puts gain.join(" ") if PCT.positive?
      $stdout.flush
      exit!(0)
    end

    # Over whole rounds of turns, if there are any.
    def cost(times)
      starts = (1...times.size).select { |index| times[index] - times[index - 1] > 0.05 }
      first, last = starts.size > 1 ? starts.minmax : [0, times.size - 1]
      (times[last] - times[first]) / (last - first)
    end

    def slice_costs = @visits.select { |_, times| times.size > 1 }.transform_values { |times| cost(times) }

    # A slow start or a stall may leave a slice empty, so blocks go by the slices' numbers.
    def blocks(costs = slice_costs)
      fours = 0.step(costs.keys.max, 4).map { |first| costs.values_at(*first...(first + 4)) }
      fours.select(&:all?).map { |a, b, c, d| [a + d, b + c] }
    end

    def gain(pairs = blocks)
      plain, cut = pairs.transpose.map(&:sum)
      [100 * (1 - (cut / plain)), 100 * error_of_sum(pairs, cut / plain) / plain]
    end

    def error_of_sum(pairs, ratio)
      Math.sqrt(pairs.sum { |before, after| (after - (ratio * before))**2 } * pairs.size / (pairs.size - 1))
    end
  end
end
