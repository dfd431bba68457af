# frozen_string_literal: true

require_relative "../cork"

module Cork
  # Rack middleware. Each request is a visit to one point, and has a latency until the application returns.
  class Rack
    def initialize(app, name = "request")
      @app = app
      @name = name
    end

    def call(env)
      Cork.latency(@name) { @app.call(env) }
    ensure
      Cork.progress(@name)
    end
  end
end
