"""What the chat front ends share."""
