# frozen_string_literal: true

return if defined?(CorkRecording) # an outer cork-record has added its own copy, after the inner one's

# cork-record has every Ruby in the tree load this. Whatever goes wrong here, the program must still run, so
# it keeps to syntax that old Rubies have too.
module CorkRecording
  HOME = File.expand_path("..", __dir__)
  VERSION = RUBY_VERSION[/\d+\.\d+/]

  # Sets a finalizer's frames apart from those of the code that it interrupts.
  Finalizer = Struct.new(:callable) do
    def call(id)
      callable.call(id)
    end

    def inspect
      callable.inspect
    end
  end

  # Gives each finalizer that frame.
  module Finalizers
    def define_finalizer(object, *callables, &block)
      callable = callables.fetch(0, block)
      can_call = Kernel.instance_method(:respond_to?).bind_call(callable, :call)
      return super unless callables.size <= 1 && can_call

      [super(object, Finalizer.new(callable), &nil).first, callable].freeze
    end
  end

  # Says that a second Ractor is about to run.
  module Ractors
    def new(*arguments, **options, &block)
      CorkRecording.expect_ractor
      CorkRecording.note("Extra Ractors ran. They may share native threads, so trust no gain from that time.")
      super
    end
  end

  class << self
    def boot
      $LOAD_PATH << File.join(HOME, "lib") if in_gems("gems/cork-*/lib/cork.rb").empty?
      require extension
      watch if start
    rescue ScriptError, StandardError => e
      warn "cork-record: #{RUBY_ENGINE} #{RUBY_VERSION} runs with no Ruby lines in its profile: #{e.message}"
    end

    private

    def watch
      Finalizer.new(proc { name_frames }).call(0) # nothing can be named while a real one runs
      ObjectSpace.singleton_class.prepend(Finalizers)
      Ractor.singleton_class.prepend(Ractors)
      note_doubts
      at_exit { note_doubts } # a program may turn a JIT on
    end

    def in_gems(pattern)
      if defined?(Gem)
        Gem.path.flat_map do |folder|
          Dir.glob(pattern, base: folder).map do |path|
            "#{folder}/#{path}"
          end
        end
      else
        []
      end
    end

    def extension
      raise LoadError, "Cork supports CRuby 3.1 to 4.0" unless RUBY_ENGINE == "ruby" && VERSION.to_f.between?(
        3.1, 4.0
      )

      own = File.join(HOME, VERSION, "cork_recording.so")
      return own if File.exist?(own)

      in_gems("extensions/*/#{VERSION}.*/cork-*/cork_recording.so").max or
        raise LoadError, "Cork's extension is not built for it; install the gem from `make gem`"
    end

    def note_doubts
      if %i[YJIT ZJIT].any? { |name| RubyVM.const_defined?(name) && RubyVM.const_get(name).enabled? }
        note("Ruby ran under a JIT, so time may be on the wrong line of a method. Trust func: targets more.")
      end
      return unless RUBY_DESCRIPTION.include?("+MN")

      note("Ruby ran with M:N threads, so trust no gain. Record without RUBY_MN_THREADS.")
    end
  end

  boot if ENV.key?("CORK_SHM")
end
