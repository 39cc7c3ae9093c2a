"""The frontier in Redis, which the workers of a fleet share."""

from searchcrawler.frontier.redis.frontier import RedisFrontier

__all__ = ["RedisFrontier"]
