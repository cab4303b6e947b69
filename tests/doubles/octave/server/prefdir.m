function folder = prefdir()
    folder = getenv('MATLAB_PREFDIR');
end
