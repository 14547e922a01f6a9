"""What is particular to training on CW Doppler radars."""
