"""The point cloud and Bi-LSTM paper's experiments, on RadHAR and in simulation."""
