function keyboard(varargin)
    error('MATLAB:services:MissingRequiredCapability', 'Support for user input is required, which is not available.');
end
