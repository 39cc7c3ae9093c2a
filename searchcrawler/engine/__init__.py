"""What ties Scrapy's engine to a worker, below the project's own components."""
