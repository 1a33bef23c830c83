"""The fork server, and the supervisor and the job process that it forks for each job."""
